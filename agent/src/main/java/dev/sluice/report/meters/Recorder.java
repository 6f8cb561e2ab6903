package dev.sluice.report.meters;

import dev.sluice.call.Timings;
import java.util.Arrays;

/**
 * Passes a series' waits and holds on to its timers, on the caller's thread.
 *
 * <p>Timers are registered on another thread, a little after a resource's first call. So the first
 * timings are also kept, and played to each timer that arrives.
 */
final class Recorder implements Timings {
  static final int MOST_KEPT = 4096;

  private volatile Timings[] timers = new Timings[0];
  private volatile boolean keeping = true;

  // Guarded by this. A hold is stored as its complement, which is negative.
  private long[] kept = new long[16];
  private int count;

  @Override
  public void waited(long nanos) {
    record(Math.max(0, nanos));
  }

  @Override
  public void held(long nanos) {
    record(~Math.max(0, nanos));
  }

  void attach(Timings timer) {
    long[] missed;
    synchronized (this) {
      Timings[] more = Arrays.copyOf(timers, timers.length + 1);
      more[more.length - 1] = timer;
      timers = more;
      missed = Arrays.copyOf(kept, count);
    }
    for (long timing : missed) {
      play(timing, timer);
    }
  }

  synchronized void detach(Timings timer) {
    timers = Arrays.stream(timers).filter(other -> !other.equals(timer)).toArray(Timings[]::new);
  }

  /** Timers that arrive from now on start empty. */
  synchronized void dropKept() {
    keeping = false;
    kept = new long[0];
    count = 0;
  }

  private void record(long timing) {
    for (Timings timer : keeping ? keep(timing) : timers) {
      play(timing, timer);
    }
  }

  /** Returns the timers that will not have this timing played to them. */
  private synchronized Timings[] keep(long timing) {
    if (keeping) {
      if (count == kept.length) {
        kept = Arrays.copyOf(kept, 2 * count);
      }
      kept[count++] = timing;
      keeping = count < MOST_KEPT;
    }
    return timers;
  }

  private static void play(long timing, Timings timer) {
    if (timing >= 0) {
      timer.waited(timing);
    } else {
      timer.held(~timing);
    }
  }
}
