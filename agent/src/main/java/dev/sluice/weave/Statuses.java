package dev.sluice.weave;

import dev.sluice.alert.Console;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which libraries have turned up, and which of them are left alone and why. */
public final class Statuses {
  // Both by the library's id, and guarded by this.
  private final Map<String, Integer> guardedCopies = new HashMap<>();
  private final Map<String, String> whySkipped = new HashMap<>();

  /** Whether some copy of the library is woven. */
  public synchronized boolean isGuarded(String id) {
    return guardedCopies.getOrDefault(id, 0) > 0;
  }

  /** Why some copy of the library is not, if that is so. */
  public synchronized @Nullable String whySkipped(String id) {
    return whySkipped.get(id);
  }

  /** A copy has been checked; without a reason against it, it is guarded. */
  void note(Adapter adapter, @Nullable String misfit) {
    if (misfit == null) {
      count(adapter, 1);
    } else {
      skip(adapter, misfit);
    }
  }

  void switchedOff(Adapter adapter, String why) {
    count(adapter, -1);
    skip(adapter, why);
  }

  private synchronized void count(Adapter adapter, int change) {
    guardedCopies.put(adapter.id(), guardedCopies.getOrDefault(adapter.id(), 0) + change);
  }

  private void skip(Adapter adapter, String why) {
    synchronized (this) {
      whySkipped.put(adapter.id(), why);
    }
    Console.say("skipped " + adapter.id() + ": " + why);
  }
}
