package dev.sluice.fleet;

import dev.sluice.library.Member;

/**
 * Runs a task at exit, after the application's own shutdown hooks have ended.
 *
 * <p>An ordinary hook would run beside them, while a graceful shutdown is still making calls: it
 * would either starve those calls or give their permits away. The JDK runs a short table of hooks
 * in order, of which it uses the first three slots, one of them for all ordinary hooks.
 */
final class LastHook {
  private static final int FIRST_FREE_SLOT = 3;
  private static final int LAST_SLOT = 9;

  private LastHook() {}

  static void add(Runnable task) {
    for (int slot = LAST_SLOT; slot >= FIRST_FREE_SLOT; slot--) {
      try {
        Member.method("add", 3).call(Class.forName("java.lang.Shutdown"), slot, true, task);
        return;
      } catch (InternalError taken) {
        // Another agent has this slot.
      } catch (IllegalStateException alreadyExiting) {
        return;
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
