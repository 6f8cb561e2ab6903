package dev.sluice.adapter.agroal;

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
import io.agroal.pool.Pool;
import java.lang.ref.Reference;
import java.time.Duration;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.Advice.AssignReturned;
import org.jspecify.annotations.Nullable;

/** Agroal: the hooks. A slot is a {@code ConnectionHandler}. */
@Library(id = "agroal", root = "io.agroal.")
final class Agroal {
  private static final String POOL = "pool.ConnectionPool";
  private static final String POOLLESS = "?pool.Poolless";
  private static final String HANDLE = "pool.wrapper.ConnectionWrapper";
  private static final String STATEMENT = "pool.wrapper.StatementWrapper";
  private static final String PREPARED = "pool.wrapper.PreparedStatementWrapper";
  private static final String CALLABLE = "pool.wrapper.CallableStatementWrapper";
  private static final String RESULTS = "pool.wrapper.ResultSetWrapper";

  private static final AgroalTraits TRAITS = new AgroalTraits();
  static final PoolGuard<Pool> GUARD = new PoolGuard<>(Scope.of(Agroal.class), TRAITS);
  static final Slots SLOTS = new Slots(TRAITS);

  private Agroal() {}

  /** A borrow begins. It waits later, so that the pool's listeners and timer see the wait. */
  @Hook(
      type = {POOL, POOLLESS},
      method = {"getConnection", "?getReadOnlyConnection"})
  static final class GetConnection {
    @Advice.OnMethodEnter(inline = false)
    static Arrival enter(@Advice.This Pool pool) {
      return Arrival.begin(pool);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Arrival arrival, @Advice.Return @Nullable Object handle) {
      if (arrival != null) {
        arrival.end(handle);
      }
    }
  }

  /**
   * The pool's last check before it takes a slot. A borrow that shares its transaction's slot never
   * comes this far, and needs no permit.
   */
  @Hook(
      type = {POOL, POOLLESS},
      method = "checkMultipleAcquisition")
  static final class NeedSlot {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Pool pool) {
      Arrival.admitTo(pool);
    }
  }

  /** The pool reads its timeout by this getter, at each borrow that may block. */
  @Hook(
      type = "?api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier$1",
      method = "?acquisitionTimeout")
  static final class ShortenTimeout {
    @Advice.OnMethodExit(inline = false)
    @AssignReturned.ToReturned
    @SuppressWarnings("ReferenceEquality")
    static @Nullable Duration exit(
        @Advice.This Object settings, @Advice.Return @Nullable Duration timeout) {
      Borrow borrow = Delays.current();
      return borrow != null
              && borrow.pool() instanceof Pool pool
              && pool.getConfiguration() == settings
              && timeout != null
              && timeout.toMillis() > 0
          ? Duration.ofMillis(borrow.remaining(timeout.toMillis()))
          : null;
    }
  }

  @Hook(
      type = {POOL, POOLLESS},
      method = "returnConnectionHandler")
  static final class Return {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.Argument(0) @Nullable Object slot) {
      return SLOTS.returning(slot);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(type = "pool.ConnectionHandler", method = "closeConnection")
  static final class Discard {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.This Object slot) {
      return SLOTS.discarding(slot);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(
      type = {POOL, POOLLESS},
      method = "close")
  static final class ShutDown {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Ending enter(@Advice.This Object pool) {
      return Pools.closing(pool);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Ending ending) {
      Ending.finish(ending);
    }
  }

  @Hook(
      type = {POOL, POOLLESS},
      method = "awaitingCount")
  static final class CountWaiting {
    @Advice.OnMethodExit(inline = false)
    @AssignReturned.ToReturned
    static long exit(@Advice.This Object pool, @Advice.Return long own) {
      return own + Pools.waiting(pool);
    }
  }

  @Hook(type = "pool.ConnectionFactory", method = "createConnection")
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

  /** The last steps of these no longer need the handle, which could then pass for a leak. */
  @Hook(
      type = HANDLE,
      method = {"close", "abort"})
  static final class KeepHandleAlive {
    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    @SuppressWarnings("ReachabilityFenceUsage") // An exit is the finally block of a woven method.
    static void exit(@Advice.This Object handle) {
      Reference.reachabilityFence(handle);
    }
  }

  @Hook(
      type = {HANDLE, STATEMENT, PREPARED, CALLABLE, RESULTS},
      method = "?unwrap")
  @Hook(type = HANDLE, method = "getMetaData")
  static final class Unwrap {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object wrapper, @Advice.Return @Nullable Object result) {
      DriverObjects.unwrapped(SLOTS, wrapper, result);
    }
  }

  @Hook(
      type = {HANDLE, STATEMENT, PREPARED, CALLABLE, RESULTS},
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
