package dev.sluice.adapter.spawn;

import dev.sluice.support.Clock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/**
 * The mark at which one executor's spawners wait.
 *
 * <p>Its tasks may be waiting for the spawner itself, as at a barrier, and a bound on each wait
 * would not do: a million bounded waits are a hang. So every wait that runs out raises the mark, by
 * twice as much as the last. A stall of half a minute lets in some ten thousand more tasks, while a
 * barrier of a million costs twenty waits. The mark sinks back as tasks finish.
 *
 * <p>Spawners poll, so that a task's end costs nothing.
 */
final class Backlog {
  static final long LONGEST_WAIT = 2 * Clock.SECOND;

  private static final long FIRST_POLL = Clock.MILLISECOND / 20;
  private static final long LONGEST_POLL = 20 * Clock.MILLISECOND;

  private final int limit;
  private final Clock clock;

  // Written under the lock.
  private volatile long mark;
  private volatile long step = 1;
  private long raisedAt;

  Backlog(int limit, Clock clock) {
    this.limit = limit;
    this.clock = clock;
    mark = limit;
  }

  boolean isFull(int unfinished) {
    if (unfinished < limit && step > 1) {
      lower(unfinished);
    }
    return unfinished >= mark;
  }

  /** Also returns if the thread is interrupted, and leaves its flag set. */
  void awaitRoom(IntSupplier unfinished, BooleanSupplier shutDown) {
    long start = clock.now();
    long poll = FIRST_POLL;
    while (!Thread.currentThread().isInterrupted() && !shutDown.getAsBoolean()) {
      long before = mark;
      LockSupport.parkNanos(this, poll);
      poll = Math.min(2 * poll, LONGEST_POLL);
      int count = unfinished.getAsInt();
      if (count < before) {
        lower(count);
        return;
      }
      if (count < mark) {
        return; // Another spawner has raised it.
      }
      if (clock.now() - start >= LONGEST_WAIT) {
        raise(count, start);
        return;
      }
    }
  }

  private synchronized void lower(int unfinished) {
    mark = Math.max(limit, Math.min(mark, unfinished));
    if (unfinished < limit) {
      step = 1;
    }
  }

  /** Spawners that waited side by side raise it once. */
  private synchronized void raise(int unfinished, long waitedSince) {
    if (raisedAt <= waitedSince) {
      raisedAt = clock.now();
      mark = unfinished + step;
      step = Math.min(2 * step, Integer.MAX_VALUE);
    }
  }
}
