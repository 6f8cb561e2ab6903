package dev.sluice.http.okhttp;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** OkHttp: where the hooks go. Kotlin adds a suffix to the names of internal methods. */
public final class OkHttp implements Library {
  private static final String CALL = "internal.connection.RealCall";
  private static final String TASK = "internal.connection.RealCall$AsyncCall";
  private static final String CONNECTION = "internal.connection.RealConnection";
  private static final String BODY = "internal.connection.Exchange$ResponseBodySource";

  @Override
  public String id() {
    return "okhttp";
  }

  @Override
  public String root() {
    return "okhttp3.";
  }

  @Override
  public List<String> classes() {
    return List.of(CALL, TASK, CONNECTION, BODY);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    OkHooks hooks = new OkHooks(resources);
    plan.type(CALL)
        .needs("client", "originalRequest", "forWebSocket", "connectionPool", "timeout")
        .around(hooks::execute, "execute")
        .around(hooks::enqueue, "enqueue")
        .around(hooks::intercept, "getResponseWithInterceptorChain*")
        .around(hooks::connect, "initExchange*")
        .around(hooks::cancel, "cancel")
        .around(hooks::done, "timeoutExit")
        .after(hooks::upgraded, "?upgradeToSocket");
    plan.type(TASK)
        .needs("this$0", "responseCallback")
        .around(hooks::dispatch, "executeOn")
        .around(hooks::run, "run()V");
    plan.type(CONNECTION)
        .needs("calls", "http2Connection", "allocationLimit", "noNewExchanges", "setNoNewExchanges")
        .after(hooks::socketTaken, "socket()*");
    plan.type(BODY)
        .needs("this$0", "completed")
        .after(hooks::bodyOpened, "<init>")
        .after(hooks::bodyRead, "read")
        .around(hooks::bodyComplete, "complete")
        .keepAlive("close");
    plan.type("internal.connection.Exchange").needs("call", "isDuplex", "detachWithViolence");
    plan.type("internal.connection.RealConnectionPool").needs("connections");
  }
}
