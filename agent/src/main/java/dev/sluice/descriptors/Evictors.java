package dev.sluice.descriptors;

import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.lang.ref.WeakReference;
import java.util.function.Predicate;

/** Each library's way to close its idle sockets, used when descriptors run short. */
public final class Evictors {
  /** One library's. */
  public interface Evictor {
    /**
     * Closes idle sockets.
     *
     * @param mayClose is asked once for each, with the name of its origin. A socket whose origin is
     *     not known is closed without asking.
     */
    void closeIdle(Predicate<String> mayClose);
  }

  private final IdentityTable<WeakReference<Evictor>> weak = new IdentityTable<>();

  /** An evictor leads to its application's classes, so its owner must keep it alive. */
  public void addWeakly(Evictor evictor) {
    weak.put(evictor, new WeakReference<>(evictor));
  }

  public void closeIdle(Predicate<String> mayClose) {
    for (WeakReference<Evictor> known : weak.values()) {
      Evictor evictor = known.get();
      if (evictor != null) {
        Faults.contain(() -> evictor.closeIdle(mayClose));
      }
    }
  }
}
