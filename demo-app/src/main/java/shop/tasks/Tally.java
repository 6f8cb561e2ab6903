package shop.tasks;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/** Counts how tasks end, and times them from its creation. One that never ends has failed. */
public final class Tally {
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(30);

  private final long total;
  private final long startNanos = System.nanoTime();
  private final Map<String, Long> errors = new HashMap<>();
  private long succeeded;
  private long ended;

  public Tally(long total) {
    this.total = total;
  }

  /** Runs one task on this thread and counts its ending. */
  public void attempt(Task task) {
    try {
      task.run();
      success();
    } catch (Exception | InternalError failure) {
      // The JDK's HTTP client reports a socket that it could not open as an InternalError.
      failure(failure);
    }
  }

  public synchronized void success() {
    succeeded++;
    end();
  }

  public synchronized void failure(Throwable failure) {
    errors.merge(describe(failure), 1L, Long::sum);
    end();
  }

  /** Waits for the tasks that are still running. */
  public Result await() throws InterruptedException {
    return await(GIVE_UP_AFTER);
  }

  synchronized Result await(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (ended < total && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (ended < total) {
      errors.put("never finished", total - ended);
    }
    String commonest =
        errors.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse("");
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    return new Result(total - succeeded, total, OptionalInt.empty(), millis, commonest);
  }

  private void end() {
    if (++ended == total) {
      notifyAll();
    }
  }

  /** The root cause, cut before its first figure so that repeats of one failure count together. */
  private static String describe(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String type = root.getClass().getSimpleName();
    String message = root.getMessage();
    return message == null ? type : type + ": " + message.replaceFirst("(?s)( \\d|\\R).*", "...");
  }
}
