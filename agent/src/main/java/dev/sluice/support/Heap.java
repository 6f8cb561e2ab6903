package dev.sluice.support;

/** How full the heap is. Asking is cheap and never blocks. */
public interface Heap {
  /** Whether there is surely room for calls that the application would not have kept itself. */
  boolean hasRoom();

  /** Whether a collection has left so little room that the JVM may run out. */
  boolean isNearlyFull();

  /** Roughly the bytes that a full collection would find alive. */
  long liveBytes();

  /** Takes a new reading. May load classes, so it is for Sluice's own threads. */
  default void measure() {}
}
