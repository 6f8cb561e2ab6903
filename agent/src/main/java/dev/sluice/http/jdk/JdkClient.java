package dev.sluice.http.jdk;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/**
 * {@code java.net.http.HttpClient}: where the hooks go. This class names no type of that module,
 * which a runtime may lack.
 */
public final class JdkClient implements Library {
  private static final String CLIENT = "net.http.HttpClientImpl";
  private static final String CALL = "net.http.MultiExchange";
  private static final String HTTP1 = "net.http.Http1Exchange";
  private static final String HTTP2 = "net.http.Stream";
  private static final String TRUSTED = "net.http.ResponseSubscribers$TrustedSubscriber";

  @Override
  public String id() {
    return "jdk-httpclient";
  }

  @Override
  public String root() {
    return "jdk.internal.";
  }

  @Override
  public List<String> classes() {
    return List.of(CLIENT, CALL, HTTP1, HTTP2, TRUSTED);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    JdkHooks hooks = new JdkHooks(resources);
    plan.type(CLIENT)
        .needs("connections", "client2", "selmgr")
        .around(hooks::send, "sendAsync(*Executor;)*")
        .around(hooks::create, "create")
        .after((client, none) -> resources.owners().remove(client), "stop");
    plan.type("net.http.HttpClientFacade").needs("impl");
    plan.type(CALL)
        .needs("responseHandler", "executor", "cancel(Ljava/io/IOException;)V")
        .around(JdkHooks::start, "responseAsync")
        .around(JdkHooks::cancel, "cancel");
    plan.type(HTTP1).after(JdkHooks::sendingHeaders, "sendHeadersAsync");
    plan.type(HTTP2).after(JdkHooks::sendingHeaders, "sendHeadersAsync");
    plan.optionalType(TRUSTED).around(JdkHooks::needsExecutor, "?needsExecutor(L*");
    plan.type("net.http.ExchangeImpl").needs("exchange", "connection");
    plan.type("net.http.Exchange").needs("multi");
    plan.type("net.http.HttpRequestImpl").needs("isWebSocket(*");
    plan.type("net.http.HttpClientImpl$DelegatingExecutor").needs("delegate");
    plan.type("net.http.HttpClientImpl$SelectorManager").needs("wakeupSelector");
    plan.type("net.http.ConnectionPool").needs("plainPool", "sslPool", "getConnection");
    plan.type("net.http.ConnectionPool$CacheKey").needs("destination", "proxy");
    plan.type("net.http.HttpConnection").needs("cacheKey", "close()V");
    plan.type("net.http.Http2ClientImpl").needs("connections");
    plan.type("net.http.Http2Connection").needs("keyFor(*/HttpConnection;)*");
  }
}
