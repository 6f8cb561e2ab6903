package dev.sluice.report.meters;

import dev.sluice.call.Timings;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/** One resource's calls and waits, whichever series they are published under. */
public final class Tally implements Timings {
  private final LongAdder calls = new LongAdder();

  /** A long would overflow within days where thousands of calls wait at once. */
  private final DoubleAdder waited = new DoubleAdder();

  private final AtomicLong longestWait = new AtomicLong();
  private volatile Series series;

  Tally(Series series) {
    this.series = series;
  }

  @Override
  public void waited(long nanos) {
    calls.increment();
    if (nanos > 0) {
      waited.add((double) nanos);
      if (nanos > longestWait.get()) {
        longestWait.accumulateAndGet(nanos, Math::max);
      }
    }
    series.recorder().waited(nanos);
  }

  @Override
  public void held(long nanos) {
    series.recorder().held(nanos);
  }

  /** Calls that were admitted. */
  public long calls() {
    return calls.sum();
  }

  public double waitedNanos() {
    return waited.sum();
  }

  public long longestWaitNanos() {
    return longestWait.get();
  }

  Series series() {
    return series;
  }

  void moveTo(Series next) {
    series = next;
  }
}
