package dev.sluice.support;

import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told to. */
public final class TestClock implements Clock {
  private final AtomicLong now = new AtomicLong();

  @Override
  public long now() {
    return now.get();
  }

  public void advanceMillis(long millis) {
    now.addAndGet(millis * MILLISECOND);
  }
}
