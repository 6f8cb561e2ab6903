package dev.sluice.jdbc.pool;

import dev.sluice.jdbc.OwnConnect;
import dev.sluice.library.Hook;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** Agroal: where the hooks go. */
public final class Agroal implements Library {
  private static final String POOL = "pool.ConnectionPool";
  private static final String POOLLESS = "pool.Poolless";
  private static final String SETTINGS =
      "api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier$1";
  private static final String FACTORY = "pool.ConnectionFactory";
  private static final String SLOT = "pool.ConnectionHandler";
  private static final String HANDLE = "pool.wrapper.ConnectionWrapper";
  private static final String STATEMENT = "pool.wrapper.StatementWrapper";
  private static final String PREPARED = "pool.wrapper.PreparedStatementWrapper";
  private static final String CALLABLE = "pool.wrapper.CallableStatementWrapper";
  private static final String RESULTS = "pool.wrapper.ResultSetWrapper";

  @Override
  public String id() {
    return "agroal";
  }

  @Override
  public String root() {
    return "io.agroal.";
  }

  @Override
  public List<String> classes() {
    return List.of(
        POOL, POOLLESS, SETTINGS, FACTORY, SLOT, HANDLE, STATEMENT, PREPARED, CALLABLE, RESULTS);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    AgroalHooks hooks = new AgroalHooks(resources);
    PoolGuard guard = hooks.guard;
    for (Plan.Type pool : List.of(plan.type(POOL), plan.optionalType(POOLLESS))) {
      pool.needs("configuration", "listeners", "allConnections")
          .before(hooks::borrow, "getConnection", "?getReadOnlyConnection")
          .before(hooks::needsSlot, "checkMultipleAcquisition")
          .around(guard::returningArgument, "returnConnectionHandler")
          .around(guard::closing, "close")
          .around(guard::countWaiting, "awaitingCount");
    }
    plan.optionalType(SETTINGS).before(hooks::shortenTimeout, "?acquisitionTimeout");
    plan.type(FACTORY).around(OwnConnect.HOOK, "createConnection");
    plan.type(SLOT)
        .needs(
            "connection",
            "state",
            "enlisted",
            "dirtyAttributes",
            "setFlushOnly()V",
            "transactionEnd")
        .around((slot, arguments) -> guard.discarding(slot), "closeConnection");

    Hook.After escaping = Parts.escaping(hooks::slotOf);
    Hook.After accounting = Parts.accounting(hooks::slotOf);
    plan.type(HANDLE)
        .needs("handler", "trackedStatements")
        // Their last steps no longer need the handle, which could then die with its ticket open.
        .keepAlive("close", "abort")
        .after(escaping, "getMetaData");
    plan.type(STATEMENT).needs("connection");
    plan.type(RESULTS).needs("statement");
    for (String wrapper : List.of(HANDLE, STATEMENT, PREPARED, CALLABLE, RESULTS)) {
      plan.type(wrapper).after(escaping, "?unwrap").after(accounting, Parts.SOURCES);
    }

    Uses uses = new Uses(hooks::slotOf);
    uses.planHandle(plan.type(HANDLE));
    for (String statement : List.of(STATEMENT, PREPARED, CALLABLE)) {
      uses.planStatement(plan.type(statement));
    }
    uses.planResults(plan.type(RESULTS));
  }
}
