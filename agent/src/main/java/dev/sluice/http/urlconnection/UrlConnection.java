package dev.sluice.http.urlconnection;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** {@code HttpURLConnection}: where the hooks go. An https connection delegates to a subclass. */
public final class UrlConnection implements Library {
  private static final String CONNECTION = "www.protocol.http.HttpURLConnection";
  private static final String BODY = "www.protocol.http.HttpURLConnection$HttpInputStream";
  private static final String SECURE = "www.protocol.https.AbstractDelegateHttpsURLConnection";
  private static final String SOCKET = "www.http.HttpClient";

  @Override
  public String id() {
    return "urlconnection";
  }

  @Override
  public String root() {
    return "sun.net.";
  }

  @Override
  public List<String> classes() {
    return List.of(CONNECTION, BODY, SECURE, SOCKET);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    UrlHooks hooks = new UrlHooks(resources);
    plan.type(CONNECTION)
        .needs("http", "inputStream", "rememberedException", "responses")
        .around(hooks::openSocket, "plainConnect0")
        .around(hooks::askForBody, "getInputStream", "getErrorStream")
        .around(
            hooks::use,
            "connect()V",
            "getOutputStream",
            "getHeaderField",
            "getHeaderFields",
            "getHeaderFieldKey")
        .after(hooks::disconnected, "disconnect");
    plan.type(SECURE).needs("getSSLSocketFactory").around(hooks::use, "connect()V");
    plan.type(BODY)
        .needs("this$0")
        .after(hooks::bodyRead, "read([BII)I")
        .around(hooks::closeBody, "close");
    plan.type(SOCKET).needs("kac").around(hooks::releaseSocket, "finished", "closeServer");
    plan.type("www.http.KeepAliveCache").needs("cacheLock");
    plan.type("www.http.KeepAliveKey").needs("protocol", "host", "port", "obj");
    plan.type("www.http.KeepAliveEntry").needs("hc");
  }
}
