package dev.sluice.call;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * What a resource's calls and the background threads tell each other. Each is written only when it
 * changes, and they are a superclass so that a call follows no pointer to reach them.
 */
abstract class Signals {
  // A bit of "moved" for each reader, so that a call pays for one flag however many there are.
  private static final int FOR_WATCH = 1;
  private static final int FOR_FLEET = 2;
  private static final AtomicIntegerFieldUpdater<Signals> MOVED =
      AtomicIntegerFieldUpdater.newUpdater(Signals.class, "moved");

  private volatile int moved;
  private volatile boolean nested;
  private volatile boolean handedOff;
  private volatile long patience = Long.MAX_VALUE;
  private volatile long refusedAt = Long.MIN_VALUE;
  private volatile long stillSince = Long.MAX_VALUE;

  /** The patience of the latest call to wait. */
  public long waitersPatience() {
    return patience;
  }

  public boolean hasRefusedSince(long time) {
    return refusedAt >= time;
  }

  /** The watch says since when calls have waited with nothing moving, or {@link Long#MAX_VALUE}. */
  public void noteStillSince(long time) {
    stillSince = time;
  }

  long stillSince() {
    return stillSince;
  }

  void notePatience(long nanos) {
    if (patience != nanos) {
      patience = nanos;
    }
  }

  void noteRefusal(long now) {
    refusedAt = now;
  }

  /** Whether a connection has ever been returned by another thread than its borrower. */
  public boolean hasHandOffs() {
    return handedOff;
  }

  /** Whether a permit came back or a call made progress since this was last asked. */
  public boolean pollMovement() {
    return pollMoved(FOR_WATCH);
  }

  /** As {@link #pollMovement}, for the lease of a fleet's permits. */
  public boolean pollUse() {
    return pollMoved(FOR_FLEET);
  }

  /** Whether a caller that held a permit asked for another since this was last asked. */
  public boolean pollNesting() {
    boolean seen = nested;
    if (seen) {
      nested = false;
    }
    return seen;
  }

  void noteMovement() {
    if (moved != (FOR_WATCH | FOR_FLEET)) {
      moved = FOR_WATCH | FOR_FLEET;
    }
  }

  void noteHandOff() {
    if (!handedOff) {
      handedOff = true;
    }
  }

  void noteNesting() {
    if (!nested) {
      nested = true;
    }
  }

  private boolean pollMoved(int reader) {
    return (moved & reader) != 0
        && (MOVED.getAndUpdate(this, bits -> bits & ~reader) & reader) != 0;
  }
}
