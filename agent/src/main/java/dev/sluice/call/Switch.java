package dev.sluice.call;

/** Says whether the hooks that started a call are still there to see its end. */
public final class Switch {
  private volatile boolean off;

  boolean isOff() {
    return off;
  }

  void turnOff() {
    off = true;
  }
}
