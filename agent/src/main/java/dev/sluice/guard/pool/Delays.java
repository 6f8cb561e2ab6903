package dev.sluice.guard.pool;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The borrows that waited at Sluice and are now inside a pool. Hooks deeper in the pool look here,
 * to take the wait off its timeout and add it to its statistics. They may be another adapter's.
 */
public final class Delays {
  /** Spares every other borrow the thread-local. */
  private static final AtomicInteger count = new AtomicInteger();

  private static final ThreadLocal<@Nullable Borrow> CURRENT = new ThreadLocal<>();

  private Delays() {}

  /** The current thread's delayed borrow, from whichever pool. */
  public static @Nullable Borrow current() {
    return count.get() == 0 ? null : CURRENT.get();
  }

  /** The current thread's delayed borrow, if it is from this pool. */
  @SuppressWarnings("ReferenceEquality")
  public static @Nullable Borrow in(Object pool) {
    Borrow borrow = current();
    return borrow != null && borrow.pool() == pool ? borrow : null;
  }

  /**
   * What is left of the pool's timeout for a delayed borrow's first try. Otherwise zero, which as
   * the result of advice changes nothing.
   */
  public static long shorten(Object pool, long timeoutMillis) {
    Borrow borrow = in(pool);
    return borrow != null && timeoutMillis > 0 && borrow.isFirstTry()
        ? borrow.remaining(timeoutMillis)
        : 0;
  }

  static void add(Borrow borrow) {
    borrow.outer = CURRENT.get();
    CURRENT.set(borrow);
    count.getAndIncrement();
  }

  static void remove(Borrow borrow) {
    CURRENT.set(borrow.outer);
    count.getAndDecrement();
  }
}
