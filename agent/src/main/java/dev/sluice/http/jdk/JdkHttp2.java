package dev.sluice.http.jdk;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/**
 * The HTTP/2 connections of {@code java.net.http.HttpClient}: where the hooks go. It is apart from
 * {@link JdkClient} so that calls are still limited on a JDK where these classes have changed.
 */
public final class JdkHttp2 implements Library {
  private static final String POOL = "net.http.Http2ClientImpl";
  private static final String CONNECTION = "net.http.Http2Connection";

  @Override
  public String id() {
    return "jdk-http2";
  }

  @Override
  public String root() {
    return "jdk.internal.";
  }

  @Override
  public List<String> classes() {
    return List.of(POOL, CONNECTION);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    Http2Hooks hooks = new Http2Hooks(resources);
    plan.type(POOL).around(hooks::getConnection, "getConnectionFor");
    plan.type(CONNECTION)
        .needs("numReservedClientStreams", "streams", "client", "isOpen", "finalStream")
        .needs("setFinalStream", "close()V", "shutdown(Ljava/lang/Throwable;)V")
        .around(hooks::streamLimit, "maxConcurrentClientInitiatedStreams")
        .after(hooks::settingsReceived, "handleSettings")
        .after(hooks::streamEnded, "decrementStreamsCount", "shutdown");
    plan.type("net.http.Exchange").needs("multi", "getCancelCause");
    plan.type("net.http.MultiExchange").needs("responseHandler", "executor");
    plan.type("net.http.HttpClientImpl").needs("selmgr");
  }
}
