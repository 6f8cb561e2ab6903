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

  /** Time for the JVM to queue what a collection found, and for the watch to read it. */
  private static final long SETTLING = 50 * Clock.MILLISECOND;

  private final Clock clock;
  private final BooleanSupplier allowed;
  private final Executor executor;
  private final Runnable collect;

  private volatile boolean running;
  private volatile long lastStart = -1;
  private volatile long lastEnd;
  private volatile long paidUntil;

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
        && now >= paidUntil
        && now >= lastEnd + SHORT_PAUSE_REST * Math.min(lastEnd - lastStart, LONG_PAUSE);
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
    return !allowed.getAsBoolean() || clock.now() < paidUntil;
  }

  private void start() {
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
      if (end - start > LONG_PAUSE) {
        paidUntil = Math.max(paidUntil, start - MOST_SAVED) + LONG_PAUSE_SHARE * (end - start);
      }
      lastStart = start;
      lastEnd = end;
      running = false;
    }
  }
}
