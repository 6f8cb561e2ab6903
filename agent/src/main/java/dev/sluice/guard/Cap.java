package dev.sluice.guard;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;

/**
 * Stands for one of a client's own limits. Calls wait at it under Sluice's rules, and before they
 * take a permit of their origin, so the client always has room for those that reach it.
 */
public final class Cap {
  final Gate gate;

  public Cap(int limit) {
    gate = new Gate(limit);
  }

  public int limit() {
    return gate.limit();
  }

  public int active() {
    return gate.active();
  }

  public void resize(int limit) {
    if (gate.limit() != limit) {
      gate.resize(limit);
    }
  }

  /** Takes a place whatever the limit. The result gives it back, however often it is run. */
  public Runnable occupy() {
    Permit permit = gate.overdraw();
    return permit::release;
  }
}
