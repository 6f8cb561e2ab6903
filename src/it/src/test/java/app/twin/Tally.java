package app.twin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import app.support.Tasks.Task;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a run's tasks do, and knows when all have ended. */
final class Tally {
  private static final int CUT_OFF_SECONDS = 15;

  private final Phaser unfinished = new Phaser();
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final LongAdder commits = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private final LongAccumulator longestWait = new LongAccumulator(Math::max, 0);
  private long start;

  /** Starts the clock, and forgets the warm-up. */
  void begin(int tasks) {
    commits.reset();
    bytes.reset();
    longestWait.reset();
    unfinished.bulkRegister(tasks);
    start = System.nanoTime();
  }

  /** Runs one of the tasks. */
  void attempt(Task task) {
    try {
      task.run();
      ended(null);
    } catch (Exception | Error e) {
      ended(e);
    }
  }

  /** Adds a task to the run, for another thread. */
  Runnable another(Task task) {
    unfinished.register();
    return () -> attempt(task);
  }

  /** Takes null for a success. */
  void ended(Throwable failure) {
    if (failure != null) {
      failures.add(failure);
    }
    unfinished.arriveAndDeregister();
  }

  void committed() {
    commits.increment();
  }

  void read(long length) {
    bytes.add(length);
  }

  void waitedSince(long nanoTime) {
    longestWait.accumulate(System.nanoTime() - nanoTime);
  }

  Report awaitReport() throws InterruptedException {
    int left = 0;
    try {
      unfinished.awaitAdvanceInterruptibly(0, CUT_OFF_SECONDS, SECONDS);
    } catch (TimeoutException e) {
      left = unfinished.getRegisteredParties();
    }
    return new Report(
        failures.size(),
        failures.isEmpty() ? "" : failures.peek().toString(),
        left,
        commits.sum(),
        bytes.sum(),
        NANOSECONDS.toMillis(System.nanoTime() - start),
        NANOSECONDS.toMillis(longestWait.get()));
  }
}
