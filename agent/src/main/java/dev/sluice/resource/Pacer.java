package dev.sluice.resource;

import dev.sluice.gate.Gate;
import dev.sluice.support.AgentThread;
import dev.sluice.support.BusySet;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Ticks every gate that has waiters. Deadlines depend on it, so it has a thread that does nothing
 * else, and that sleeps while nobody waits.
 */
final class Pacer {
  private static final long TICK = 5 * Clock.MILLISECOND;

  private final Clock clock;
  private final Runnable eachTick;
  private final BooleanSupplier enforcing;
  private final BusySet<Gate> gates = new BusySet<>(gate -> gate.waiting() > 0);
  private final Thread thread = AgentThread.create("pacer", this::run);
  private volatile boolean asleep;

  private Pacer(Clock clock, BooleanSupplier enforcing, Runnable eachTick) {
    this.eachTick = eachTick;
    this.clock = clock;
    this.enforcing = enforcing;
  }

  static Pacer start(Clock clock, BooleanSupplier enforcing, Runnable eachTick) {
    Pacer pacer = new Pacer(clock, enforcing, eachTick);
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
    Runnable tick = this::tick; // Allocating in the loop could end the thread when memory runs out.
    while (true) {
      asleep = true;
      if (gates.isEmpty()) {
        LockSupport.park(this);
      }
      asleep = false;
      LockSupport.parkNanos(this, TICK);
      Thread.interrupted(); // A stray interrupt would otherwise turn both parks into a spin.
      Faults.contain(tick);
    }
  }

  private void tick() {
    for (Gate gate : gates.prune()) {
      // Here and not at the change of mode, which a call on its way into line could slip past.
      if (enforcing.getAsBoolean()) {
        gate.tick(clock.now());
      } else {
        gate.letAllThrough();
      }
    }
    eachTick.run();
  }
}
