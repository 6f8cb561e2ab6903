package dev.sluice.gate;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The waiters that hold permits of earlier gates, such as a client's limits for a route and in all.
 *
 * <p>While they wait here, those gates see nothing succeed, and would take a burst for an outage.
 * So each success here counts there too. Guarded by the gate's lock.
 */
final class ChainedWaiters {
  /** Keeps the looks at a long line to a small share of the time. */
  private static final long NANOS_PER_WAITER = 5_000;

  private final List<Waiter> waiters = new ArrayList<>();
  private boolean succeeded;
  private long due;

  void add(Waiter waiter) {
    waiters.add(waiter);
  }

  void succeeded() {
    succeeded = true;
  }

  void inspect(Shedding shedding, long now, BiConsumer<Waiter, Refusal> refuse) {
    if (now < due) {
      return;
    }
    waiters.removeIf(waiter -> waiter.lane == null);
    for (Waiter waiter : waiters) {
      Patience outage = waiter.outagePatience();
      if (succeeded) {
        waiter.earlierGates().forEach(Gate::noteSuccess);
      } else if (now - waiter.arrived > outage.nanos() && shedding.isOutage(outage, now)) {
        refuse.accept(waiter, Refusal.OUTAGE);
      }
    }
    succeeded = false;
    due = now + waiters.size() * NANOS_PER_WAITER;
  }
}
