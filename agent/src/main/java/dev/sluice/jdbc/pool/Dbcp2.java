package dev.sluice.jdbc.pool;

import dev.sluice.jdbc.OwnConnect;
import dev.sluice.library.Hook;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commons DBCP 2: where the hooks go. */
public final class Dbcp2 implements Library {
  private static final String BASIC_SOURCE = "BasicDataSource";
  private static final String SOURCE = "PoolingDataSource";
  private static final String SLOT = "PoolableConnection";
  private static final String FACTORY = "PoolableConnectionFactory";
  private static final String HANDLE = "DelegatingConnection";
  private static final String STATEMENT = "DelegatingStatement";
  private static final String PREPARED = "DelegatingPreparedStatement";
  private static final String CALLABLE = "DelegatingCallableStatement";
  private static final String RESULTS = "DelegatingResultSet";
  private static final String METADATA = "DelegatingDatabaseMetaData";
  private static final String MANAGED_HANDLE = "managed.ManagedConnection";
  private static final String MANAGED_FACTORY = "managed.PoolableManagedConnectionFactory";
  private static final String TRANSACTION = "managed.TransactionContext";

  private volatile @Nullable PoolGuard planned;

  /** The adapter for the library that DBCP keeps its connections in. */
  public Library commonsPool() {
    return new CommonsPool(() -> planned);
  }

  @Override
  public String id() {
    return "dbcp2";
  }

  @Override
  public String root() {
    return "org.apache.commons.dbcp2.";
  }

  @Override
  public List<String> classes() {
    return List.of(
        BASIC_SOURCE,
        SOURCE,
        SLOT,
        FACTORY,
        HANDLE,
        STATEMENT,
        PREPARED,
        CALLABLE,
        RESULTS,
        METADATA,
        MANAGED_HANDLE,
        MANAGED_FACTORY,
        TRANSACTION);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    Dbcp2Hooks hooks = new Dbcp2Hooks(resources);
    PoolGuard guard = hooks.guard;
    planned = guard;
    plan.type(SOURCE)
        .needs("pool")
        .around(hooks::borrow, "getConnection()*")
        .around(hooks::closeSource, "?close");
    plan.optionalType(BASIC_SOURCE)
        .needs("connectionPool")
        .around(hooks::closeBasicSource, "close");
    plan.type(SLOT).around((slot, arguments) -> guard.returning(slot), "close");
    plan.type(FACTORY)
        .around(OwnConnect.HOOK, "makeObject")
        .around(hooks::takeBack, "passivateObject", "destroyObject");

    Hook.After escaping = Parts.escaping(hooks::slotOf);
    Hook.After accounting = Parts.accounting(hooks::slotOf);
    for (String wrapper : List.of(HANDLE, STATEMENT, RESULTS, METADATA)) {
      plan.type(wrapper)
          .needs("connection")
          .after(escaping, "unwrap", "getDelegate", "getInnermostDelegate");
    }
    plan.type(HANDLE).after(escaping, "getInnermostDelegateInternal");
    plan.type(STATEMENT).needs("statement");
    plan.type(RESULTS).needs("statement");
    plan.type(PREPARED).around(Dbcp2Hooks::ownDelegate, "?getDelegatePreparedStatement");
    plan.type(CALLABLE).around(Dbcp2Hooks::ownDelegate, "?getDelegateCallableStatement");
    for (String wrapper : List.of(HANDLE, PREPARED, CALLABLE, RESULTS)) {
      plan.type(wrapper).after(accounting, Parts.SOURCES);
    }

    Uses uses = new Uses(hooks::slotOf);
    uses.planHandle(plan.type(HANDLE));
    for (String statement : List.of(STATEMENT, PREPARED, CALLABLE)) {
      uses.planStatement(plan.type(statement));
    }
    uses.planResults(plan.type(RESULTS));

    plan.optionalType(MANAGED_HANDLE)
        .needs("pool", "transactionRegistry", "transactionContext", "isSharedConnection")
        .around(hooks::borrowManaged, "updateTransactionStatus")
        .after(escaping, "getDelegate");
    plan.optionalType(MANAGED_FACTORY).around(OwnConnect.HOOK, "makeObject");
    plan.optionalType(TRANSACTION)
        .needs("isActive", "getSharedConnection")
        .around(hooks::enlist, "setSharedConnection");
  }
}
