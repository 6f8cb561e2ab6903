package bench.app;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Spaces calls out to an ordinary rate, at which Sluice records the site of every one. */
public final class Pace {
  public static final int PER_SECOND = 500;

  private long next = System.nanoTime();

  /** Sleeps until the next call is due. */
  public void await() {
    next += TimeUnit.SECONDS.toNanos(1) / PER_SECOND;
    for (long left = next - System.nanoTime(); left > 0; left = next - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }
}
