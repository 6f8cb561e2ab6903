package dev.sluice.descriptors;

import dev.sluice.support.Faults;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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

  private final List<Evictor> all = new CopyOnWriteArrayList<>();

  public void add(Evictor evictor) {
    all.add(evictor);
  }

  public void closeIdle(Predicate<String> mayClose) {
    all.forEach(evictor -> Faults.contain(() -> evictor.closeIdle(mayClose)));
  }
}
