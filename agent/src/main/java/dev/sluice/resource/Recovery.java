package dev.sluice.resource;

/**
 * How to free what a leaked handle held. It must not point at the handle, or the leak could never
 * be proven. It is called at most once, on a thread of its own, and must never commit.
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

  void reclaim() throws Exception;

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
