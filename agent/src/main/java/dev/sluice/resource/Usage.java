package dev.sluice.resource;

import dev.sluice.gate.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * One resource's running totals. A crawler makes one for each origin, so it is a single object. Its
 * figures change only when something is new or wrong, and then under its monitor.
 */
@SuppressWarnings("EnumOrdinal") // An index into a table that is never stored.
public final class Usage {
  private long @Nullable [] rejections;
  private long leaks;
  private long deadlocks;
  private long unenforcedWaits;
  private volatile int peakActive;
  private volatile int peakWaiting;

  /** The most permits in use at once. In {@code observe} mode this can pass the limit. */
  public int peakActive() {
    return peakActive;
  }

  public int peakWaiting() {
    return peakWaiting;
  }

  /** Calls that {@code observe} mode let straight through a full gate. */
  public synchronized long unenforcedWaits() {
    return unenforcedWaits;
  }

  public synchronized long rejections(Refusal reason) {
    return rejections == null ? 0 : rejections[reason.ordinal()];
  }

  public synchronized long leaks() {
    return leaks;
  }

  public synchronized long deadlocks() {
    return deadlocks;
  }

  public synchronized void leaked() {
    leaks++;
  }

  public synchronized void deadlocked() {
    deadlocks++;
  }

  synchronized void wouldHaveWaited() {
    unenforcedWaits++;
  }

  void sawDemand(int active, int waiting) {
    if (active > peakActive || waiting > peakWaiting) {
      synchronized (this) {
        peakActive = Math.max(peakActive, active);
        peakWaiting = Math.max(peakWaiting, waiting);
      }
    }
  }

  synchronized void rejected(Refusal reason) {
    if (rejections == null) {
      rejections = new long[Refusal.values().length];
    }
    rejections[reason.ordinal()]++;
  }
}
