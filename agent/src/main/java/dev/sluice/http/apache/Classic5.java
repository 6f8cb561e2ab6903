package dev.sluice.http.apache;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** HttpClient 5, classic: where the hooks go. */
final class Classic5 {
  static final String POOLING = "client5.http.impl.io.PoolingHttpClientConnectionManager";
  static final String BASIC = "client5.http.impl.io.BasicHttpClientConnectionManager";
  static final String HOLDER = "client5.http.impl.classic.InternalExecRuntime";
  static final String ENTITY = "client5.http.impl.classic.ResponseEntityProxy";
  static final String SOCKET = "core5.http.impl.io.BHttpConnectionBase";
  static final String STREAM = "core5.http.io.EofSensorInputStream";

  private static final Member.Field ENDPOINT = Member.field("endpointRef");

  private Classic5() {}

  static void plan(Plan plan, Resources resources) {
    Managers managers = new Managers(resources, Generation.FIVE);
    Responses responses = new Responses(managers, HOLDER, "execRuntime");
    Hook.Around request = BlockingRequest.hook(managers, new Original("lease", 4), 1);
    for (String manager : List.of(POOLING, BASIC)) {
      plan.type(manager)
          .needs("closeIdle")
          .around(request, "lease(*Timeout;Ljava/lang/Object;)*")
          .around(managers::connect, "connect")
          .around(managers::release, "release")
          .around(managers::shutDown, "close(*CloseMode;)V");
    }
    plan.type(POOLING)
        .needs("pool", "getMaxPerRoute", "getMaxTotal")
        .around(managers::countPending, "getStats(*HttpRoute;)*", "getTotalStats");
    plan.type(HOLDER)
        .needs("manager", "endpointRef")
        .around(ConnectTimeouts.noteContext(3), "acquireEndpoint")
        .after(
            (holder, none) ->
                responses.answered(holder, ((AtomicReference<?>) ENDPOINT.get(holder)).get()),
            "markConnectionReusable",
            "markConnectionNonReusable")
        .keepAlive("releaseEndpoint", "discardEndpoint", "cancel");
    plan.type(ENTITY).needs("execRuntime").around(responses::writeTo, "writeTo");
    plan.optionalType(SOCKET).after(Responses::streamMade, "createContentInputStream");
    plan.optionalType(STREAM).needs("eofWatcher").after(responses::streamRead, "read([BII)I");
  }
}
