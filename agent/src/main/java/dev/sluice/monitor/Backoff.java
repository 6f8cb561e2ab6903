package dev.sluice.monitor;

import dev.sluice.support.Clock;

/**
 * Spaces out collections that find nothing. Only a find resets it: a program whose bursts come a
 * minute apart must not pay anew for each. Used by the watch's thread alone.
 */
final class Backoff {
  private static final long SHORTEST = 250 * Clock.MILLISECOND;
  private static final long LONGEST = 600 * Clock.SECOND;
  private static final long LONGEST_WHEN_FAILING = 60 * Clock.SECOND;

  /** Steep, since a program that was innocent once most likely stays so. */
  private static final int GROWTH = 4;

  private long delay;
  private long triedAt;

  boolean isDue(long now) {
    return now - triedAt >= delay;
  }

  /** Whether the last collection found nothing, and was less than that long ago. */
  boolean hasJustFailed(long now, long nanos) {
    return delay > 0 && now - triedAt < nanos;
  }

  boolean isDueWhenFailing(long now) {
    return now - triedAt >= Math.min(delay, LONGEST_WHEN_FAILING);
  }

  void tried(long now) {
    delay = delay == 0 ? SHORTEST : Math.min(GROWTH * delay, LONGEST);
    triedAt = now;
  }

  void foundSomething() {
    delay = 0;
  }
}
