package dev.sluice.watch;

import dev.sluice.support.Clock;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * Asks for garbage collections, within a budget. Proof of a leak needs one, and a stalled process
 * allocates too little to cause it.
 */
final class Collector {
  private static final long LONG_PAUSE = 100 * Clock.MILLISECOND;

  /** Long pauses may take one part in this many of wall time. */
  private static final int LONG_PAUSE_SHARE = 100;

  /** Short ones leave at least this many times their length to the application. */
  private static final int SHORT_PAUSE_REST = 3;

  /** How much unused wall time may be spent later. */
  private static final long MOST_SAVED = 100 * Clock.SECOND;

  /** Wall time granted in advance, so that a young JVM can afford 300 ms of long pauses. */
  private static final long ADVANCE = 30 * Clock.SECOND;

  /** Time for the JVM to queue what a collection found, and for the watch to read it. */
  private static final long SETTLING = 50 * Clock.MILLISECOND;

  private final Clock clock;
  private final BooleanSupplier allowed;
  private final Executor executor;
  private final Runnable collect;

  private volatile boolean running;
  private volatile long lastStart = -1;
  private volatile long lastEnd;
  private volatile long paidUntil = -ADVANCE;
  private volatile long lastSeenRunning;
  private volatile long longestGap;
  private boolean lastWasOnCredit;
  private boolean proofIsHalfDone;

  Collector(Clock clock, BooleanSupplier allowed, Executor executor, Runnable collect) {
    this.clock = clock;
    this.allowed = allowed;
    this.executor = executor;
    this.collect = collect;
  }

  boolean isAvailable() {
    long now = clock.now();
    return allowed.getAsBoolean()
        && !running
        && isAffordable(now)
        && now >= lastEnd + SHORT_PAUSE_REST * Math.min(lastEnd - lastStart, LONG_PAUSE);
  }

  /** Whether a collection is allowed, only not just now. */
  boolean isResting() {
    return allowed.getAsBoolean() && !isAvailable();
  }

  /** Starts a collection if both the budget and the back-off allow one. */
  void request(Backoff backoff) {
    if (backoff.isDue(clock.now()) && isAvailable()) {
      backoff.tried(clock.now());
      start();
    }
  }

  /**
   * Whether leaks as of {@code time} have been looked for, or cannot be. Otherwise sees to it that
   * they soon will have been, whatever any back-off says.
   */
  boolean hasLookedSince(long time) {
    if (running) {
      return false;
    }
    if (lastStart >= time) {
      return clock.now() >= lastEnd + SETTLING;
    }
    if (isAvailable()) {
      start();
      return false;
    }
    return !allowed.getAsBoolean() || !isAffordable(clock.now());
  }

  /** A proof needs one more collection. That may run at once, and is paid for afterwards. */
  void needsAnother() {
    proofIsHalfDone = true;
  }

  /**
   * Called often. A concurrent collector lets the caller run meanwhile, so the longest gap between
   * calls is the pause, where the collection's length would overstate it.
   *
   * @return whether a collection is under way
   */
  boolean noteRunning() {
    long now = clock.now();
    longestGap = Math.max(longestGap, now - lastSeenRunning);
    lastSeenRunning = now;
    return running;
  }

  private boolean isAffordable(long now) {
    return now >= paidUntil || (proofIsHalfDone && !lastWasOnCredit);
  }

  private void start() {
    lastWasOnCredit = clock.now() < paidUntil;
    proofIsHalfDone = false;
    lastSeenRunning = clock.now();
    longestGap = 0;
    running = true;
    try {
      executor.execute(this::run);
    } catch (RuntimeException | Error noThread) {
      running = false;
      throw noThread;
    }
  }

  private void run() {
    long start = clock.now();
    try {
      collect.run();
    } finally {
      long end = clock.now();
      long unseen = end - lastSeenRunning; // Read first: the gap is stored before the time.
      long pause = Math.min(end - start, Math.max(unseen, longestGap));
      if (pause > LONG_PAUSE) {
        paidUntil = Math.max(paidUntil, start - MOST_SAVED) + LONG_PAUSE_SHARE * pause;
      }
      lastStart = start;
      lastEnd = end;
      running = false;
    }
  }
}
