package dev.sluice.resource;

import dev.sluice.gate.Refusal;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** One resource's running totals. */
@SuppressWarnings("EnumOrdinal") // An index into a table that is never stored.
public final class Usage {
  private final AtomicLongArray rejections = new AtomicLongArray(Refusal.values().length);
  private final AtomicLong leaks = new AtomicLong();
  private final AtomicLong deadlocks = new AtomicLong();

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

  void rejected(Refusal reason) {
    rejections.incrementAndGet(reason.ordinal());
  }
}
