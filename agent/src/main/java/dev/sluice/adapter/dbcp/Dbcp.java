package dev.sluice.adapter.dbcp;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.OwnConnects;
import dev.sluice.guard.pool.Borrow;
import dev.sluice.guard.pool.DriverObjects;
import dev.sluice.guard.pool.Ending;
import dev.sluice.guard.pool.PoolGuard;
import dev.sluice.guard.pool.Pools;
import dev.sluice.guard.pool.Slot;
import dev.sluice.guard.pool.Slots;
import dev.sluice.guard.pool.Uses;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.Advice.AssignReturned;
import org.apache.commons.dbcp2.DelegatingStatement;
import org.apache.commons.dbcp2.PoolingDataSource;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.jspecify.annotations.Nullable;

/**
 * Commons DBCP 2: the hooks. A pool is a {@code GenericObjectPool}, which a restart replaces, and a
 * slot is a {@code PoolableConnection}.
 */
@Library(id = "dbcp2", root = "org.apache.commons.dbcp2.", otherRoots = "org.apache.commons.pool2.")
final class Dbcp {
  private static final String SOURCE = "PoolingDataSource";
  private static final String FACTORY = "PoolableConnectionFactory";
  private static final String HANDLE = "DelegatingConnection";
  private static final String STATEMENT = "DelegatingStatement";
  private static final String PREPARED = "DelegatingPreparedStatement";
  private static final String CALLABLE = "DelegatingCallableStatement";
  private static final String RESULTS = "DelegatingResultSet";

  private static final DbcpTraits TRAITS = new DbcpTraits();
  static final PoolGuard<GenericObjectPool<Object>> GUARD =
      new PoolGuard<>(Scope.of(Dbcp.class), TRAITS);
  static final Slots SLOTS = new Slots(TRAITS);

  private Dbcp() {}

  @Hidden(field = "pool")
  static native Object poolOf(PoolingDataSource<?> source);

  @Hidden(type = "org.apache.commons.dbcp2.BasicDataSource", field = "connectionPool")
  static native @Nullable Object poolOfBasic(Object source);

  /** Takes any {@code ObjectPool}, though only one kind has a size. */
  @SuppressWarnings({
    "unchecked",
    "deprecation"
  }) // Early versions have only the timeout in milliseconds.
  static @Nullable Borrow borrowFrom(Object anyPool) {
    if (!(anyPool instanceof GenericObjectPool<?> sized) || sized.isClosed()) {
      return null;
    }
    GenericObjectPool<Object> pool = (GenericObjectPool<Object>) sized;
    if (Pools.wouldWait(pool)) {
      DbcpTraits.removeAbandoned(pool);
    }
    long timeout = pool.getBlockWhenExhausted() ? pool.getMaxWaitMillis() : 0;
    return timeout == 0 ? GUARD.borrowOrFail(pool) : GUARD.borrow(pool, timeout);
  }

  @Hook(type = SOURCE, method = "getConnection()*")
  static final class GetConnection {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Borrow enter(@Advice.This PoolingDataSource<?> source) {
      return borrowFrom(poolOf(source));
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Borrow borrow, @Advice.Return @Nullable Object handle) {
      GUARD.lent(borrow, handle);
    }
  }

  @Hook(type = "PoolableConnection", method = "close")
  static final class Return {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.This Object slot) {
      return SLOTS.returning(slot);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  /** For a slot that reaches its pool without being closed: invalidated, abandoned or swapped. */
  @Hook(
      type = FACTORY,
      method = {"passivateObject", "destroyObject"})
  static final class Discard {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.Argument(0) PooledObject<?> pooled) {
      return SLOTS.discarding(pooled.getObject());
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(
      type = {SOURCE, "?BasicDataSource"},
      method = "?close")
  static final class ShutDown {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.This Object source) {
      Object pool =
          source instanceof PoolingDataSource<?> pooling ? poolOf(pooling) : poolOfBasic(source);
      return pool == null ? null : Pools.closing(pool);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(
      type = {FACTORY, "?managed.PoolableManagedConnectionFactory"},
      method = "makeObject")
  static final class OwnConnect {
    @Advice.OnMethodEnter(inline = false)
    static Object enter() {
      return OwnConnects.begin();
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Object token) {
      OwnConnects.end(token);
    }
  }

  /**
   * Answers a statement's own use of {@code getDelegate}, so that only the application's escapes.
   */
  @Hook(type = PREPARED, method = "?getDelegatePreparedStatement")
  @Hook(type = CALLABLE, method = "?getDelegateCallableStatement")
  static final class OwnDelegate {
    @Advice.OnMethodEnter(inline = false, skipOn = Advice.OnNonDefaultValue.class)
    static @Nullable Object enter(@Advice.This DelegatingStatement statement) {
      return DbcpTraits.delegateOf(statement);
    }

    @Advice.OnMethodExit(inline = false)
    @AssignReturned.ToReturned
    static @Nullable Object exit(@Advice.Enter @Nullable Object delegate) {
      return delegate;
    }
  }

  @Hook(
      type = {HANDLE, STATEMENT, RESULTS, "DelegatingDatabaseMetaData"},
      method = {"unwrap", "getDelegate", "getInnermostDelegate"})
  @Hook(type = HANDLE, method = "getInnermostDelegateInternal")
  @Hook(type = Managed.HANDLE, method = "getDelegate")
  static final class Unwrap {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object wrapper, @Advice.Return @Nullable Object result) {
      DriverObjects.unwrapped(SLOTS, wrapper, result);
    }
  }

  @Hook(
      type = {HANDLE, PREPARED, CALLABLE, RESULTS},
      method = DriverObjects.SOURCES)
  static final class GiveOut {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object wrapper, @Advice.Return @Nullable Object result) {
      DriverObjects.account(SLOTS, wrapper, result);
    }
  }

  @Hook(
      type = {HANDLE, STATEMENT, PREPARED, CALLABLE},
      method = Uses.STATEMENTS)
  static final class RunStatement {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Slot enter(
        @Advice.This Object wrapper,
        @Advice.Argument(value = 0, optional = true) @Nullable Object sql) {
      return Uses.begin(SLOTS, wrapper, sql);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Slot slot, @Advice.This Object wrapper) {
      Uses.end(slot, wrapper);
    }
  }

  @Hook(type = RESULTS, method = Uses.ROWS)
  static final class ReadRow {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object results) {
      Uses.readRow(SLOTS, results);
    }
  }
}
