package dev.sluice.resource;

import dev.sluice.gate.Gate;
import dev.sluice.support.AgentThread;
import dev.sluice.support.BusySet;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.util.concurrent.locks.LockSupport;

/**
 * Ticks every gate that has waiters. Deadlines depend on it, so it has a thread that does nothing
 * else, and that sleeps while nobody waits.
 */
final class Pacer {
  private static final long TICK = 5 * Clock.MILLISECOND;

  private final Clock clock;
  private final BusySet<Gate> gates = new BusySet<>(gate -> gate.waiting() > 0);
  private final Thread thread = AgentThread.create("pacer", this::run);
  private volatile boolean asleep;

  private Pacer(Clock clock) {
    this.clock = clock;
  }

  static Pacer start(Clock clock) {
    Pacer pacer = new Pacer(clock);
    pacer.thread.start();
    return pacer;
  }

  /** Call after joining the gate's line. */
  void add(Gate gate) {
    if (gates.add(gate) && asleep) {
      LockSupport.unpark(thread);
    }
  }

  private void run() {
    while (true) {
      asleep = true;
      if (gates.isEmpty()) {
        LockSupport.park(this);
      }
      asleep = false;
      LockSupport.parkNanos(this, TICK);
      Thread.interrupted(); // A stray interrupt would otherwise turn both parks into a spin.
      Faults.contain(this::tick);
    }
  }

  private void tick() {
    gates.prune().forEach(gate -> gate.tick(clock.now()));
  }
}
