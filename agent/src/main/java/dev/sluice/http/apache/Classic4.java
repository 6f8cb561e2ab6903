package dev.sluice.http.apache;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** HttpClient 4: where the hooks go. */
final class Classic4 {
  static final String POOLING = "impl.conn.PoolingHttpClientConnectionManager";
  static final String BASIC = "impl.conn.BasicHttpClientConnectionManager";
  static final String POOLED = "impl.conn.CPoolProxy";
  static final String FULL = "impl.execchain.MainClientExec";
  static final String MINIMAL = "impl.execchain.MinimalClientExec";
  static final String HOLDER = "impl.execchain.ConnectionHolder";
  static final String ENTITY = "impl.execchain.ResponseEntityProxy";
  static final String SOCKET = "impl.BHttpConnectionBase";
  static final String STREAM = "conn.EofSensorInputStream";

  private static final Member.Field CONNECTION = Member.field("managedConn");

  private Classic4() {}

  static void plan(Plan plan, Resources resources) {
    Managers managers = new Managers(resources, Generation.FOUR);
    Responses responses = new Responses(managers, HOLDER, "connHolder");
    Hook.Around request = BlockingRequest.hook(managers, new Original("requestConnection", 2), 0);
    for (String manager : List.of(POOLING, BASIC)) {
      plan.type(manager)
          .needs("closeIdleConnections")
          .around(request, "requestConnection")
          .around(managers::connect, "connect")
          .around(managers::release, "releaseConnection")
          .around(managers::shutDown, "shutdown");
    }
    plan.type(POOLING)
        .needs("pool", "getMaxPerRoute", "getMaxTotal")
        .around(managers::countPending, "getStats(*HttpRoute;)*", "getTotalStats");
    for (String client : List.of(FULL, MINIMAL)) {
      plan.type(client).around(ConnectTimeouts.noteContext(2), "execute");
    }
    plan.type(POOLED).after((connection, socket) -> escape(managers, connection), "getSocket");
    plan.type(HOLDER)
        .needs("manager", "managedConn")
        .after(
            (holder, none) -> responses.answered(holder, CONNECTION.get(holder)),
            "markReusable",
            "markNonReusable")
        .keepAlive("releaseConnection", "abortConnection", "close");
    plan.type(ENTITY).needs("connHolder").around(responses::writeTo, "writeTo");
    plan.optionalType(SOCKET).after(Responses::streamMade, "createInputStream");
    plan.type(STREAM).needs("eofWatcher").after(responses::streamRead, "read([BII)I");
  }

  /** The application has taken the socket itself, as after a protocol upgrade. */
  private static void escape(Managers managers, Object connection) {
    Lease lease = managers.leaseOf(connection);
    if (lease != null) {
      lease.escape();
    }
  }
}
