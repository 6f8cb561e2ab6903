package dev.sluice.stress;

import dev.sluice.gate.Patience;
import dev.sluice.gate.Waiter;
import java.util.concurrent.atomic.AtomicInteger;

/** A waiter that arrives at time 0, times out at {@link #DEADLINE} and counts its wake-ups. */
final class CountingWaiter extends Waiter {
  static final long DEADLINE = 1;

  final AtomicInteger wakes = new AtomicInteger();

  CountingWaiter() {
    super(0, Patience.ENDLESS, DEADLINE, 0);
  }

  @Override
  protected void wake() {
    wakes.incrementAndGet();
  }
}
