package dev.sluice.gate;

import java.util.function.BiConsumer;

/**
 * Decides which overdue waiters fail, so that bursts drain, overload sheds and outages fail on
 * time. Guarded by the gate's lock. docs/waiting.md gives the rule in words.
 *
 * <p>History is kept in windows of half a patience. Where callers differ in patience, the newest
 * overdue waiter's sets the scale.
 */
final class Shedding {
  private static final int FOUR_CLOSED_WINDOWS = 0b11110;
  private static final int FIVE_WINDOWS = 0b11111;
  private static final int WINDOWS_IN_FIVE_PATIENCES = 10;
  private static final int WINDOWS_SHED_IN_OVERLOAD = 7;
  private static final int OLDEST_PATIENCES = 10;

  /** The overdue lane's length at the end of each recent window, newest first. */
  private final int[] lengths = new int[WINDOWS_IN_FIVE_PATIENCES + 1];

  /** A bit per window in which someone went overdue. The lowest is the window still open. */
  private int overflowed;

  private long window = 1;
  private long windowStart;
  private long lastSuccess;
  private boolean failedSinceSuccess;

  Shedding(long now) {
    lastSuccess = now;
  }

  void succeeded(long now) {
    lastSuccess = now;
    failedSinceSuccess = false;
  }

  void failed() {
    failedSinceSuccess = true;
  }

  void shed(Line line, long now, BiConsumer<Waiter, Refusal> refuse) {
    Lane overdue = line.overdue;
    closeWindows(now, overdue.size);
    if (line.stepBack(now) && overdue.last != null) {
      window = Math.max(1, overdue.last.patience.nanos() / 2);
      if (overflowed == 0) {
        // Starting a window with the burst keeps one patience of arrivals from touching four.
        windowStart = now;
      }
      overflowed |= 1;
    }

    for (Waiter waiter = line.nested.first, next; waiter != null; waiter = next) {
      next = waiter.next;
      if (waiter.hasOutlastedPatience(now) && isOutage(waiter.patience, now)) {
        refuse.accept(waiter, Refusal.OUTAGE);
      }
    }
    while (overdue.last != null && isOutage(overdue.last.patience, now)) {
      refuse.accept(overdue.last, Refusal.OUTAGE);
    }
    if ((overflowed & FOUR_CLOSED_WINDOWS) == FOUR_CLOSED_WINDOWS) {
      while (overdue.last != null
          && now - overdue.last.arrived < WINDOWS_SHED_IN_OVERLOAD * window) {
        refuse.accept(overdue.last, Refusal.OVERLOAD);
      }
    }
    if (lengths[0] > lengths[WINDOWS_IN_FIVE_PATIENCES]) {
      while (overdue.first != null
          && now - overdue.first.arrived > OLDEST_PATIENCES * overdue.first.patience.nanos()) {
        refuse.accept(overdue.first, Refusal.BACKLOG);
      }
    }
  }

  boolean isOutage(Patience patience, long now) {
    // Without a failure the holders may only be slow, but they may also be waiting for these very
    // waiters in a way that cannot be seen. So even that silence has an end.
    int patiences = patience.libraryQueues() || failedSinceSuccess ? 1 : OLDEST_PATIENCES;
    return now - lastSuccess > patiences * patience.nanos();
  }

  private void closeWindows(long now, int length) {
    long closed = (now - windowStart) / window;
    windowStart += closed * window;
    for (long i = Math.min(closed, lengths.length); i > 0; i--) {
      overflowed = (overflowed << 1) & FIVE_WINDOWS;
      System.arraycopy(lengths, 0, lengths, 1, lengths.length - 1);
      lengths[0] = length;
    }
  }
}
