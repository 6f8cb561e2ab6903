package dev.sluice.adapter.hikari;

import com.zaxxer.hikari.pool.HikariPool;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.ReplacesArgument;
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
import java.lang.ref.Reference;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.Advice.AssignReturned;
import net.bytebuddy.asm.Advice.AssignReturned.ToArguments.ToArgument;
import org.jspecify.annotations.Nullable;

/** HikariCP: the hooks. A slot is a {@code PoolEntry}. */
@Library(id = "hikari", root = "com.zaxxer.hikari.")
final class Hikari {
  private static final String POOL = "pool.HikariPool";
  private static final String TRACKER = "pool.PoolBase$MetricsTrackerDelegate";

  // HikariCP generates these at build time; they hold the methods that only delegate.
  private static final String HANDLE = "pool.HikariProxyConnection";
  private static final String STATEMENT = "pool.HikariProxyStatement";
  private static final String PREPARED = "pool.HikariProxyPreparedStatement";
  private static final String CALLABLE = "pool.HikariProxyCallableStatement";
  private static final String RESULTS = "pool.HikariProxyResultSet";

  static final Scope SCOPE = Scope.of(Hikari.class);
  private static final HikariTraits TRAITS = new HikariTraits();
  static final PoolGuard<HikariPool> GUARD = new PoolGuard<>(SCOPE, TRAITS);
  static final Slots SLOTS = new Slots(TRAITS);

  private Hikari() {}

  static @Nullable Borrow borrow(HikariPool pool, long timeoutMillis) {
    return timeoutMillis > 0 ? GUARD.borrow(pool, timeoutMillis) : GUARD.borrowOrFail(pool);
  }

  @Hook(type = POOL, method = "<init>")
  static final class Create {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object pool) {
      SCOPE.created(pool, "HikariCP pool");
    }
  }

  @Hook(type = POOL, method = "getConnection(J)*")
  static final class GetConnection {
    @Advice.OnMethodEnter(inline = false)
    @ReplacesArgument(0)
    static @Nullable Borrow enter(
        @Advice.This HikariPool pool, @Advice.Argument(0) long timeoutMillis) {
      return pool.poolState == HikariPool.POOL_SHUTDOWN
          ? null
          : Suspension.borrowPast(pool, timeoutMillis);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Borrow borrow, @Advice.Return @Nullable Object handle) {
      GUARD.lent(borrow, handle);
    }
  }

  @Hook(type = "pool.PoolEntry", method = "recycle")
  static final class Return {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.This Object entry) {
      return SLOTS.returning(entry);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(type = POOL, method = "closeConnection")
  static final class Discard {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.Argument(0) @Nullable Object entry) {
      return SLOTS.discarding(entry);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(type = POOL, method = "shutdown")
  static final class ShutDown {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.This Object pool) {
      SCOPE.closed(pool);
      return Pools.closing(pool);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  /** The last steps of these no longer need the handle, which could then pass for a leak. */
  @Hook(type = "pool.ProxyConnection", method = "close")
  @Hook(type = POOL, method = "evictConnection")
  static final class KeepHandleAlive {
    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    @SuppressWarnings("ReachabilityFenceUsage") // An exit is the finally block of a woven method.
    static void exit(
        @Advice.This Object receiver,
        @Advice.Argument(value = 0, optional = true) @Nullable Object argument) {
      Reference.reachabilityFence(receiver);
      Reference.reachabilityFence(argument);
    }
  }

  @Hook(type = "pool.PoolBase", method = "newConnection")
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

  @Hook(type = POOL, method = "getThreadsAwaitingConnection")
  static final class CountWaiting {
    @Advice.OnMethodExit(inline = false)
    @AssignReturned.ToReturned
    static int exit(@Advice.This Object pool, @Advice.Return int own) {
      return own + Pools.waiting(pool);
    }
  }

  @Hook(type = TRACKER, method = "recordBorrowStats")
  static final class RecordBorrow {
    @Advice.OnMethodEnter(inline = false)
    @AssignReturned.ToArguments(@ToArgument(1))
    static long enter(@Advice.This Object tracker, @Advice.Argument(1) long began) {
      return HikariTraits.backdate(tracker, began);
    }
  }

  @Hook(type = TRACKER, method = "recordBorrowTimeoutStats")
  @Hook(type = POOL, method = "createTimeoutException(J)*")
  static final class RecordTimeout {
    @Advice.OnMethodEnter(inline = false)
    @AssignReturned.ToArguments(@ToArgument(0))
    static long enter(@Advice.This Object poolOrTracker, @Advice.Argument(0) long began) {
      return HikariTraits.backdate(poolOrTracker, began);
    }
  }

  @Hook(
      type = {
        "pool.ProxyConnection",
        "pool.ProxyStatement",
        "pool.ProxyResultSet",
        "pool.ProxyDatabaseMetaData"
      },
      method = "unwrap")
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
