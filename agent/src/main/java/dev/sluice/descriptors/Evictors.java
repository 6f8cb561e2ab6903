package dev.sluice.descriptors;

import dev.sluice.support.Faults;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Each library's way to close its idle sockets, used when descriptors run short. */
public final class Evictors {
  private final List<Runnable> all = new CopyOnWriteArrayList<>();

  public void add(Runnable evictor) {
    all.add(evictor);
  }

  public void closeIdle() {
    all.forEach(Faults::contain);
  }
}
