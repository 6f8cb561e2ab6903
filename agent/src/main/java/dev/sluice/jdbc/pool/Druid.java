package dev.sluice.jdbc.pool;

import dev.sluice.jdbc.OwnConnect;
import dev.sluice.library.Hook;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** Druid: where the hooks go. */
public final class Druid implements Library {
  private static final String POOL = "pool.DruidDataSource";
  private static final String POOL_BASE = "pool.DruidAbstractDataSource";
  private static final String HOLDER = "pool.DruidConnectionHolder";
  private static final String WRAPPER = "pool.PoolableWrapper";
  private static final String HANDLE = "pool.DruidPooledConnection";
  private static final String STATEMENT = "pool.DruidPooledStatement";
  private static final String PREPARED = "pool.DruidPooledPreparedStatement";
  private static final String CALLABLE = "pool.DruidPooledCallableStatement";
  private static final String RESULTS = "pool.DruidPooledResultSet";

  @Override
  public String id() {
    return "druid";
  }

  @Override
  public String root() {
    return "com.alibaba.druid.";
  }

  @Override
  public List<String> classes() {
    return List.of(POOL, POOL_BASE, WRAPPER, HANDLE, STATEMENT, PREPARED, CALLABLE, RESULTS);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    DruidHooks hooks = new DruidHooks(resources);
    PoolGuard guard = hooks.guard;
    plan.type(POOL)
        .needs("closed", "enable", "discardConnection(Ljava/sql/Connection;)*")
        .needs("activeCount", "poolingCount", "isFull", "connectErrorCountUpdater")
        .needs(
            "notEmptyWaitCount",
            "notEmptyWaitNanos",
            "notEmptyWaitThreadCount",
            "notEmptyWaitThreadPeak")
        .around(hooks::borrow, "getConnectionDirect(J)*")
        .around(
            guard.delays.unlessAny,
            guard.delays.adjusting(DruidHooks::shortenTimeout),
            "getConnectionInternal(J)*")
        .around(hooks::recycle, "recycle")
        .around(hooks::discard, "discardConnection")
        .around(guard::closing, "close")
        .around(hooks::setEnabled, "setEnable")
        .around(guard::countWaiting, "getWaitThreadCount", "getNotEmptyWaitThreadCount");
    plan.type(POOL_BASE)
        .needs("name", "maxActive", "maxWaitThreadCount", "notFullTimeoutRetryCount", "lock")
        .needs("failFast", "isFailContinuous", "onFatalError", "onFatalErrorMaxActive")
        .around(OwnConnect.HOOK, "createPhysicalConnection");
    plan.type(HOLDER).needs("useCount", "active");

    Hook.After escaping = Parts.escaping(hooks::slotOf);
    Hook.After accounting = Parts.accounting(hooks::slotOf);
    plan.type(WRAPPER).after(escaping, "unwrap");
    plan.type(HANDLE)
        .needs("conn", "holder", "traceEnable")
        .after(escaping, "getConnection", "getMetaData");
    plan.type(STATEMENT).needs("conn").after(escaping, "getStatement");
    plan.type(PREPARED).after(escaping, "?unwrap", "getRaw*");
    plan.type(CALLABLE).after(escaping, "?unwrap", "getCallableStatementRaw");
    plan.type(RESULTS).needs("stmt").after(escaping, "getRaw*");
    for (String wrapper : List.of(HANDLE, PREPARED, CALLABLE, RESULTS)) {
      plan.type(wrapper).after(accounting, Parts.SOURCES);
    }

    Uses uses = new Uses(hooks::slotOf);
    uses.planHandle(plan.type(HANDLE));
    for (String statement : List.of(STATEMENT, PREPARED, CALLABLE)) {
      uses.planStatement(plan.type(statement));
    }
    uses.planResults(plan.type(RESULTS));
  }
}
