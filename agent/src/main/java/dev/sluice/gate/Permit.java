package dev.sluice.gate;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** One unit of a gate's limit. */
public final class Permit {
  private static final AtomicIntegerFieldUpdater<Permit> RELEASED =
      AtomicIntegerFieldUpdater.newUpdater(Permit.class, "released");

  private final Gate gate;
  private volatile int released;

  Permit(Gate gate) {
    this.gate = gate;
  }

  public Gate gate() {
    return gate;
  }

  public boolean isReleased() {
    return released != 0;
  }

  /** Gives the permit back, from any thread. Returns false, and does nothing, if it already was. */
  public boolean release() {
    if (released != 0 || !RELEASED.compareAndSet(this, 0, 1)) {
      return false;
    }
    gate.takeBack();
    return true;
  }
}
