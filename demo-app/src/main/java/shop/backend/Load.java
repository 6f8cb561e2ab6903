package shop.backend;

import java.util.concurrent.atomic.AtomicInteger;

/** The most calls that a backend has had in progress at once. */
final class Load {
  private final AtomicInteger current = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();

  void enter() {
    peak.accumulateAndGet(current.incrementAndGet(), Math::max);
  }

  void leave() {
    current.decrementAndGet();
  }

  int peak() {
    return peak.get();
  }
}
