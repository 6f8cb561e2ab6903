package dev.sluice.call;

/**
 * How to free what a leaked handle held. It must not point at the handle, or the leak could never
 * be proven. It reclaims at most once, on a thread of its own, and must never commit.
 */
@FunctionalInterface
public interface Recovery {
  /** For a library that cleans up after a collected handle by itself. */
  Recovery NONE = () -> {};

  /**
   * For a handle whose collection proves nothing, as it may have been closed unseen or have left
   * something open that Sluice cannot close. The permit returns, and the alert is HELD.
   */
  Recovery UNPROVEN = () -> {};

  /** For a thing that its library is known to have taken back. */
  Recovery RETURNED =
      new Recovery() {
        @Override
        public void reclaim() {}

        @Override
        public boolean isStillOut() {
          return false;
        }
      };

  void reclaim() throws Exception;

  /**
   * Whether the library still has the thing out on this very call, by its own state. If not, a
   * release was missed, and the thing may be another call's by now. Must be quick and not block.
   */
  default boolean isStillOut() {
    return true;
  }

  /** Whether the session is of a kind that is in use, handle or none, while it holds a lock. */
  default boolean canHoldLocks() {
    return false;
  }

  /** The best guess that can be made without touching the session. */
  default boolean seemsToHoldLock() {
    return false;
  }

  /** Asks the server, and so may hang. Must release nothing. */
  default boolean askIfHoldsLock() {
    return seemsToHoldLock();
  }

  /** Whether reclaiming discards a transaction, and so is put off until a call needs the permit. */
  default boolean isDestructive() {
    return false;
  }

  /**
   * Called when the handle is gone but a tethered part is not. Cuts the library's own references to
   * such parts, so that the next collection shows whether the application has any.
   */
  default void loosen() {}
}
