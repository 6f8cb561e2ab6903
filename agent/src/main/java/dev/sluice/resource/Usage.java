package dev.sluice.resource;

import dev.sluice.gate.Refusal;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** One resource's running totals. */
@SuppressWarnings("EnumOrdinal") // An index into a table that is never stored.
public final class Usage {
  private final AtomicLongArray rejections = new AtomicLongArray(Refusal.values().length);
  private final AtomicLong leaks = new AtomicLong();
  private final AtomicLong deadlocks = new AtomicLong();
  private final AtomicLong unenforcedWaits = new AtomicLong();
  private final AtomicInteger peakActive = new AtomicInteger();
  private final AtomicInteger peakWaiting = new AtomicInteger();

  /** The most permits in use at once. In {@code observe} mode this can pass the limit. */
  public int peakActive() {
    return peakActive.get();
  }

  public int peakWaiting() {
    return peakWaiting.get();
  }

  /** Calls that {@code observe} mode let straight through a full gate. */
  public long unenforcedWaits() {
    return unenforcedWaits.get();
  }

  public long rejections(Refusal reason) {
    return rejections.get(reason.ordinal());
  }

  public long leaks() {
    return leaks.get();
  }

  public long deadlocks() {
    return deadlocks.get();
  }

  public void leaked() {
    leaks.incrementAndGet();
  }

  public void deadlocked() {
    deadlocks.incrementAndGet();
  }

  void wouldHaveWaited() {
    unenforcedWaits.incrementAndGet();
  }

  void sawDemand(int active, int waiting) {
    if (active > peakActive.get()) {
      peakActive.accumulateAndGet(active, Math::max);
    }
    if (waiting > peakWaiting.get()) {
      peakWaiting.accumulateAndGet(waiting, Math::max);
    }
  }

  void rejected(Refusal reason) {
    rejections.incrementAndGet(reason.ordinal());
  }
}
