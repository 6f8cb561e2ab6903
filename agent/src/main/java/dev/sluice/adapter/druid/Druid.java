package dev.sluice.adapter.druid;

import com.alibaba.druid.pool.DruidConnectionHolder;
import com.alibaba.druid.pool.DruidDataSource;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.OwnConnects;
import dev.sluice.guard.pool.Borrow;
import dev.sluice.guard.pool.Delays;
import dev.sluice.guard.pool.DriverObjects;
import dev.sluice.guard.pool.Ending;
import dev.sluice.guard.pool.PoolGuard;
import dev.sluice.guard.pool.Pools;
import dev.sluice.guard.pool.Slot;
import dev.sluice.guard.pool.Slots;
import dev.sluice.guard.pool.Uses;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.Advice.AssignReturned;
import net.bytebuddy.asm.Advice.AssignReturned.ToArguments.ToArgument;
import org.jspecify.annotations.Nullable;

/**
 * Druid: the hooks. A slot is known by its physical connection: the {@code DruidConnectionHolder}
 * around it keeps the handle alive through any open statement.
 */
@Library(id = "druid", root = "com.alibaba.druid.")
final class Druid {
  private static final String POOL = "pool.DruidDataSource";
  private static final String HANDLE = "pool.DruidPooledConnection";
  private static final String STATEMENT = "pool.DruidPooledStatement";
  private static final String PREPARED = "pool.DruidPooledPreparedStatement";
  private static final String CALLABLE = "pool.DruidPooledCallableStatement";
  private static final String RESULTS = "pool.DruidPooledResultSet";

  /** Druid looks at the clock before it looks for an idle connection, and takes a lock between. */
  private static final long TO_TAKE_IDLE_MILLIS = 100;

  private static final DruidTraits TRAITS = new DruidTraits();
  static final PoolGuard<DruidDataSource> GUARD = new PoolGuard<>(Scope.of(Druid.class), TRAITS);
  static final Slots SLOTS = new Slots(TRAITS);

  private Druid() {}

  @Hook(type = POOL, method = "getConnectionDirect(J)*")
  static final class GetConnection {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Borrow enter(
        @Advice.This DruidDataSource pool, @Advice.Argument(0) long timeoutMillis) {
      if (pool.isClosed() || !pool.isEnable()) {
        return null;
      }
      if (Pools.wouldWait(pool)) {
        if (DruidTraits.refusesAtOnce(pool)) {
          return GUARD.borrowOutOfTurn(pool);
        }
        DruidTraits.checkWaiters(pool);
      }
      return GUARD.borrow(pool, timeoutMillis);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Borrow borrow, @Advice.Return @Nullable Object handle) {
      GUARD.lent(borrow, handle);
    }
  }

  /** One try at a borrow. The pool makes another if it finds a connection dead. */
  @Hook(type = POOL, method = "getConnectionInternal(J)*")
  static final class ShortenTimeout {
    @Advice.OnMethodEnter(inline = false)
    @AssignReturned.ToArguments(@ToArgument(0))
    static long enter(@Advice.This DruidDataSource pool, @Advice.Argument(0) long timeoutMillis) {
      long left = Delays.shorten(pool, timeoutMillis);
      return left > 0 && DruidTraits.idleIn(pool) > 0
          ? Math.max(left, Math.min(timeoutMillis, TO_TAKE_IDLE_MILLIS))
          : left;
    }
  }

  @Hook(type = POOL, method = "recycle")
  static final class Return {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.Argument(0) Object handle) {
      return SLOTS.returning(TRAITS.slotOf(handle));
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  /** The argument is a physical connection or its holder. */
  @Hook(type = POOL, method = "discardConnection")
  static final class Discard {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.Argument(0) @Nullable Object slot) {
      return SLOTS.discarding(
          slot instanceof DruidConnectionHolder holder ? holder.getConnection() : slot);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  /** Disabling a pool fails its waiters too. For {@code close}, the missing argument is false. */
  @Hook(
      type = POOL,
      method = {"close", "setEnable"})
  static final class ShutDown {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(
        @Advice.This Object pool, @Advice.Argument(value = 0, optional = true) boolean enable) {
      return enable ? null : Pools.closing(pool);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(
      type = POOL,
      method = {"getWaitThreadCount", "getNotEmptyWaitThreadCount"})
  static final class CountWaiting {
    @Advice.OnMethodExit(inline = false)
    @AssignReturned.ToReturned
    static int exit(@Advice.This Object pool, @Advice.Return int own) {
      return own + Pools.waiting(pool);
    }
  }

  @Hook(type = "pool.DruidAbstractDataSource", method = "createPhysicalConnection")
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

  @Hook(type = "pool.PoolableWrapper", method = "unwrap")
  @Hook(
      type = HANDLE,
      method = {"getConnection", "getMetaData"})
  @Hook(type = STATEMENT, method = "getStatement")
  @Hook(
      type = PREPARED,
      method = {"?unwrap", "getRaw*"})
  @Hook(
      type = CALLABLE,
      method = {"?unwrap", "getCallableStatementRaw"})
  @Hook(type = RESULTS, method = "getRaw*")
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
