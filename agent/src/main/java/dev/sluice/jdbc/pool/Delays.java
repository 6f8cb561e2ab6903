package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The borrows that waited at Sluice and are now inside a pool of one library. Hooks deeper in the
 * pool look here, to take the wait off its timeout and add it to its statistics.
 */
final class Delays {
  /** Adjusts the arguments of a method that a delayed borrow has reached. */
  interface Adjustment {
    void apply(Borrow borrow, Object self, @Nullable Object[] arguments) throws Exception;
  }

  /** Spares every other borrow the thread-local. */
  private final AtomicInteger count = new AtomicInteger();

  @SuppressWarnings("ThreadLocalUsage") // There is one instance for each library.
  private final ThreadLocal<@Nullable Borrow> current = new ThreadLocal<>();

  /** The shortcut for a hook made by {@link #adjusting}. */
  final Hook.Before unlessAny = self -> count.get() == 0 ? Hook.Exit.NOTHING : null;

  /** The borrow is the thread's until it ends. */
  void add(Borrow borrow) {
    Borrow outer = current.get();
    borrow.whenEnded(
        () -> {
          current.set(outer);
          count.getAndDecrement();
        });
    current.set(borrow);
    count.getAndIncrement();
  }

  @Nullable Borrow current() {
    return count.get() == 0 ? null : current.get();
  }

  /** The adjustment must check that the method is of the borrow's own pool. */
  Hook.Around adjusting(Adjustment adjustment) {
    return (self, arguments) -> {
      Borrow borrow = current();
      if (borrow != null) {
        adjustment.apply(borrow, self, arguments);
      }
      return null;
    };
  }
}
