package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Has a borrower pass HikariCP's suspension lock before it waits at Sluice, as it does before it
 * waits in the pool. So a suspended pool holds newcomers outside the line, or throws at once, and
 * {@code suspendPool()} waits for those in line to be served.
 */
final class HikariSuspension {
  private static final Member.Field LOCK = Member.field("suspendResumeLock");
  private static final Member.Field SEMAPHORE = Member.field("acquisitionSemaphore");
  private static final Member.Method ACQUIRE = Member.method("acquire", 0);
  private static final Member.Method RELEASE = Member.method("release", 0);
  private static final Hook.Skip ALREADY_HELD = (nothing, thrown) -> nothing;

  /** The lock that the thread took early, until the pool comes to take it. */
  private static final ThreadLocal<@Nullable Object> TAKEN = new ThreadLocal<>();

  private HikariSuspension() {}

  /** Runs the admission with the lock held, and leaves the lock for the pool to release. */
  static Hook.@Nullable Exit passing(Object pool, Callable<Hook.@Nullable Exit> admission)
      throws Exception {
    Object lock = LOCK.get(pool);
    if (SEMAPHORE.find(lock) == null) {
      return admission.call(); // The pool does not allow suspension.
    }
    try {
      ACQUIRE.call(lock);
    } catch (SQLException suspended) {
      throw new Raise(suspended);
    }
    boolean handedOver = false;
    try {
      Hook.Exit exit = admission.call();
      TAKEN.set(lock);
      handedOver = true;
      return exit;
    } finally {
      if (!handedOver) {
        RELEASE.run(lock);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  static Hook.@Nullable Exit acquire(Object lock) {
    if (TAKEN.get() != lock) {
      return null;
    }
    TAKEN.set(null);
    return ALREADY_HELD;
  }
}
