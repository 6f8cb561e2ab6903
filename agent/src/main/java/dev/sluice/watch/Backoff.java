package dev.sluice.watch;

import dev.sluice.support.Clock;

/** Spaces out collections that find nothing. Used by the watch's thread alone. */
final class Backoff {
  private static final long SHORTEST = 250 * Clock.MILLISECOND;
  private static final long LONGEST = 60 * Clock.SECOND;

  private long delay;
  private long due;

  boolean isDue(long now) {
    return now >= due;
  }

  void tried(long now) {
    // A long quiet spell means that this is new trouble, not more of the old.
    boolean afresh = delay == 0 || now - due > Math.max(delay, 5 * Clock.SECOND);
    delay = afresh ? SHORTEST : Math.min(2 * delay, LONGEST);
    due = now + delay;
  }

  void foundSomething() {
    delay = 0;
    due = 0;
  }
}
