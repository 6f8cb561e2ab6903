package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Clock;
import org.jspecify.annotations.Nullable;

/** A borrow that has its permit and is on its way into the pool. It stays on one thread. */
final class Borrow implements Hook.Exit {
  /** A borrower that may outwait gets this long for the pool to open a connection. */
  private static final long LEAST_POOL_WAIT_MILLIS = 1000;

  final Object pool;
  final long waitedNanos;
  private final PoolGuard.Traits traits;
  private final Ticket ticket;
  private @Nullable Runnable whenEnded;
  private boolean tried;

  Borrow(PoolGuard.Traits traits, Object pool, Ticket ticket, long waitedNanos) {
    this.traits = traits;
    this.pool = pool;
    this.ticket = ticket;
    this.waitedNanos = waitedNanos;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isFrom(Object candidate) {
    return pool == candidate;
  }

  boolean hasWaited() {
    return waitedNanos > 0;
  }

  /**
   * What is left of a positive timeout. It is at least a millisecond, in which a pool still lends
   * what it has ready; to most pools, zero means for ever.
   */
  long remaining(long timeoutMillis) {
    long left = timeoutMillis - waitedNanos / Clock.MILLISECOND;
    long lenient = Math.min(timeoutMillis, LEAST_POOL_WAIT_MILLIS);
    return left < lenient && ticket.mayOutwait() ? lenient : Math.max(1, left);
  }

  /** True once: a pool that tries again starts its timeout afresh. */
  boolean isFirstTry() {
    boolean first = !tried;
    tried = true;
    return first;
  }

  void whenEnded(Runnable action) {
    whenEnded = action;
  }

  /** Gives the permit back without entering the pool. */
  void abandon() {
    end(false);
  }

  @Override
  public @Nullable Object exit(@Nullable Object handle, @Nullable Throwable thrown)
      throws Exception {
    boolean tracked = false;
    try {
      if (handle != null) {
        traits.lent(pool, handle, ticket);
        tracked = true;
      }
      return handle;
    } finally {
      end(tracked);
    }
  }

  private void end(boolean tracked) {
    if (!tracked) {
      ticket.fail();
    }
    if (whenEnded != null) {
      whenEnded.run();
    }
  }
}
