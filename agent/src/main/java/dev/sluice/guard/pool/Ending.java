package dev.sluice.guard.pool;

import org.jspecify.annotations.Nullable;

/** What entry advice leaves for its exit to do, however the pool's method ends. */
@FunctionalInterface
public interface Ending {
  void run();

  /** Does nothing with null, which is what an entry leaves if it had nothing to do, or failed. */
  static void finish(@Nullable Ending ending) {
    if (ending != null) {
      ending.run();
    }
  }
}
