package dev.sluice.jdbc.pool;

import dev.sluice.jdbc.OwnConnect;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** c3p0: where the hooks go. */
public final class C3p0 implements Library {
  private static final String POOL = "c3p0.impl.C3P0PooledConnectionPool";
  private static final String MANAGER = "c3p0.impl.C3P0PooledConnectionPoolManager";
  private static final String STORE = "resourcepool.BasicResourcePool";
  private static final String HANDLE = "c3p0.impl.AbstractNewProxyConnection";
  private static final String OLD_HANDLE = "c3p0.impl.NewProxyConnection";
  private static final String STATEMENT = "c3p0.impl.NewProxyStatement";
  private static final String PREPARED = "c3p0.impl.NewProxyPreparedStatement";
  private static final String CALLABLE = "c3p0.impl.NewProxyCallableStatement";
  private static final String RESULTS = "c3p0.impl.NewProxyResultSet";
  private static final String SLOT_FIELD = "parentPooledConnection";

  @Override
  public String id() {
    return "c3p0";
  }

  @Override
  public String root() {
    return "com.mchange.v2.";
  }

  @Override
  public List<String> classes() {
    return List.of(
        POOL, MANAGER, STORE, HANDLE, OLD_HANDLE, STATEMENT, PREPARED, CALLABLE, RESULTS);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    C3p0Hooks hooks = new C3p0Hooks(resources);
    PoolGuard guard = hooks.guard;
    plan.type(POOL)
        .needs("rp", "checkoutTimeout")
        .around(hooks::borrow, "checkoutPooledConnection")
        .around(hooks::countWaiting, "getNumThreadsAwaitingCheckout");
    plan.type(MANAGER)
        .needs("cpds", "parentDataSourceName", "parentDataSourceIdentityToken")
        .after(hooks::created, "createPooledConnectionPool");
    plan.type(STORE)
        .needs("max", "broken", "getLastAcquisitionFailure")
        .around(
            guard.delays.unlessAny,
            guard.delays.adjusting(C3p0Hooks::shortenTimeout),
            "checkoutResource(J)*")
        .before(hooks::giveUp, "forceKillAcquires")
        .around(guard::closing, "close(Z)V")
        .around(OwnConnect.HOOK, "doAcquire")
        .around(hooks::checkIn, "checkinResource")
        .around(hooks::refurbish, "doCheckinManaged")
        .around(
            guard::discardingArgument,
            "removeResource(*Z)V",
            "excludeResource",
            "asyncFireResourceCheckedIn");

    Uses uses = new Uses(hooks::slotOf);
    for (String handle : List.of(HANDLE, OLD_HANDLE)) {
      uses.planHandle(plan.optionalType(handle).needs(SLOT_FIELD));
    }
    for (String statement : List.of(STATEMENT, PREPARED, CALLABLE)) {
      uses.planStatement(plan.type(statement).needs(SLOT_FIELD));
    }
    uses.planResults(plan.type(RESULTS).needs(SLOT_FIELD));
  }
}
