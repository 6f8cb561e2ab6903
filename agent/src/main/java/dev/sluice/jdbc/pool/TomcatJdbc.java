package dev.sluice.jdbc.pool;

import dev.sluice.jdbc.OwnConnect;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** Tomcat's JDBC pool: where the hooks go. */
public final class TomcatJdbc implements Library {
  private static final String POOL = "pool.ConnectionPool";
  private static final String SLOT = "pool.PooledConnection";
  private static final String HANDLE = "pool.DisposableConnectionFacade";
  private static final String CHAIN_END = "pool.ProxyConnection";
  private static final String STATEMENT = "pool.StatementFacade$StatementProxy";
  private static final String RESULTS = "pool.StatementFacade$ResultSetProxy";

  @Override
  public String id() {
    return "tomcat-jdbc";
  }

  @Override
  public String root() {
    return "org.apache.tomcat.jdbc.";
  }

  @Override
  public List<String> classes() {
    return List.of(POOL, SLOT, HANDLE, CHAIN_END, STATEMENT, RESULTS);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    TomcatJdbcHooks hooks = new TomcatJdbcHooks(resources);
    PoolGuard guard = hooks.guard;
    plan.type(POOL)
        .needs("poolProperties", "closed", "jmxPool")
        .around(hooks::borrow, "getConnection")
        .around(
            guard.delays.unlessAny,
            guard.delays.adjusting(TomcatJdbcHooks::shortenTimeout),
            "borrowConnection(I*")
        .around(guard::returningArgument, "returnConnection")
        .around(guard::discardingArgument, "release")
        .around(guard::closing, "close")
        .around(guard::countWaiting, "getWaitCount");
    plan.type(SLOT)
        .needs("connection", "xaConnection", "timestamp", "setDiscarded")
        .around(OwnConnect.HOOK, "connect");
    plan.type(CHAIN_END)
        .needs("connection")
        .around(hooks::handleCall, "invoke")
        .after(Parts.escaping(hooks::slotOf), "unwrap");
    // These hooks also keep the facade alive for the length of every call.
    plan.type(HANDLE).after(TomcatJdbcHooks.accounting(hooks::slotOf), "invoke");
    plan.type(STATEMENT).needs("this$0").around(hooks::statementCall, "invoke");
    plan.optionalType(RESULTS).needs("this$0").after(hooks::resultsCalled, "invoke");
  }
}
