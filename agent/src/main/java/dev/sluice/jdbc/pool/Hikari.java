package dev.sluice.jdbc.pool;

import dev.sluice.jdbc.OwnConnect;
import dev.sluice.library.Hook;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** HikariCP 4 to 7: where the hooks go. */
public final class Hikari implements Library {
  static final String CLOCK = "util.ClockSource";
  private static final String POOL = "pool.HikariPool";
  private static final String POOL_BASE = "pool.PoolBase";
  private static final String TRACKER = "pool.PoolBase$MetricsTrackerDelegate";
  private static final String SUSPENSION = "util.SuspendResumeLock";
  private static final String ENTRY = "pool.PoolEntry";
  private static final String HANDLE = "pool.ProxyConnection";
  private static final String STATEMENT = "pool.ProxyStatement";
  private static final String RESULTS = "pool.ProxyResultSet";
  private static final String METADATA = "pool.ProxyDatabaseMetaData";

  // HikariCP generates these at build time; they hold the methods that only delegate.
  private static final String WHOLE_HANDLE = "pool.HikariProxyConnection";
  private static final String WHOLE_STATEMENT = "pool.HikariProxyStatement";
  private static final String WHOLE_PREPARED = "pool.HikariProxyPreparedStatement";
  private static final String WHOLE_CALLABLE = "pool.HikariProxyCallableStatement";
  private static final String WHOLE_RESULTS = "pool.HikariProxyResultSet";

  @Override
  public String id() {
    return "hikari";
  }

  @Override
  public String root() {
    return "com.zaxxer.hikari.";
  }

  @Override
  public List<String> classes() {
    return List.of(
        POOL,
        POOL_BASE,
        TRACKER,
        SUSPENSION,
        ENTRY,
        HANDLE,
        STATEMENT,
        RESULTS,
        METADATA,
        WHOLE_HANDLE,
        WHOLE_STATEMENT,
        WHOLE_PREPARED,
        WHOLE_CALLABLE,
        WHOLE_RESULTS);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    HikariHooks hooks = new HikariHooks(resources);
    Delays delays = hooks.guard.delays;
    Hook.Around backdating = delays.adjusting(HikariHooks::backdate);
    plan.type(CLOCK).needs("currentTime", "getSourceTimeUnit");
    plan.type(TRACKER)
        .around(delays.unlessAny, backdating, "recordBorrowStats", "recordBorrowTimeoutStats");
    plan.type(SUSPENSION)
        .needs("acquisitionSemaphore")
        .before(HikariSuspension::acquire, "acquire");
    plan.type(POOL)
        .needs("poolState", "suspendResumeLock")
        .around(backdating, "createTimeoutException(J)*")
        .after((pool, none) -> resources.owners().add(pool, "HikariCP pool"), "<init>")
        .around(hooks.guard::tryLoan, hooks::borrow, "getConnection(J)*")
        .around(hooks.guard::discardingArgument, "closeConnection")
        .around(HikariHooks::evictByHandle, "evictConnection")
        .around(hooks.guard::closing, "shutdown")
        .around(hooks.guard::countWaiting, "getThreadsAwaitingConnection");
    plan.type(POOL_BASE)
        .needs("config", "dataSource", "metricsTracker", "getLastConnectionFailure")
        .around(OwnConnect.HOOK, "newConnection");
    plan.type(ENTRY)
        .needs("connection", "openStatements", "state", "lastAccessed", "evict(*")
        .before(hooks.guard::returning, "recycle");
    plan.type(HANDLE)
        .needs("poolEntry")
        // Its last step no longer needs the handle, which could then die with its ticket open.
        .keepAlive("close")
        .after(Parts.escaping(hooks::slotOfHandle), "unwrap");
    for (String wrapper : List.of(STATEMENT, RESULTS, METADATA)) {
      plan.type(wrapper).needs("connection").after(Parts.escaping(hooks::slotOfWrapper), "unwrap");
    }
    plan.type(WHOLE_HANDLE).after(Parts.accounting(hooks::slotOfHandle), Parts.SOURCES);
    for (String wrapper : List.of(WHOLE_PREPARED, WHOLE_CALLABLE, WHOLE_RESULTS)) {
      plan.type(wrapper).after(Parts.accounting(hooks::slotOfWrapper), Parts.SOURCES);
    }

    new Uses(hooks::slotOfHandle).planHandle(plan.type(WHOLE_HANDLE));
    Uses uses = new Uses(hooks::slotOfWrapper);
    for (String statement : List.of(WHOLE_STATEMENT, WHOLE_PREPARED, WHOLE_CALLABLE)) {
      uses.planStatement(plan.type(statement));
    }
    uses.planResults(plan.type(WHOLE_RESULTS));
  }
}
