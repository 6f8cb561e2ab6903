package app.support;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs a program's work in threads and reports how it ended. */
public final class Tasks {
  /** Work that may throw. */
  public interface Task {
    void run() throws Exception;
  }

  private Tasks() {}

  /** Runs {@code count} copies at once, in virtual threads where the JDK has them, and tallies. */
  public static void burst(int count, Task task) throws Exception {
    ExecutorService executor = threadPerTask();
    List<Future<?>> results = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      results.add(CompletableFuture.runAsync(() -> runUnchecked(task), executor));
    }
    tally(results);
    executor.shutdown();
  }

  /** Waits for all, then reports {@code ok}, {@code failed} and the first {@code failure}. */
  public static void tally(List<? extends Future<?>> results) throws InterruptedException {
    List<Throwable> failures = new ArrayList<>();
    for (Future<?> result : results) {
      try {
        result.get();
      } catch (ExecutionException e) {
        failures.add(e.getCause());
      }
    }
    Program.figure("ok", results.size() - failures.size());
    Program.figure("failed", failures.size());
    Program.figure("failure", failures.isEmpty() ? "none" : failures.get(0));
  }

  /** Runs the task here and reports, as the figure {@code name}, "ok" or what it threw. */
  public static void attempt(String name, Task task) {
    try {
      task.run();
      Program.figure(name, "ok");
    } catch (Exception e) {
      Program.figure(name, e instanceof ExecutionException ? e.getCause() : e);
    }
  }

  /** Makes the {@link #attempt} in a new platform thread. */
  public static Thread start(String name, Task task) {
    Thread thread = new Thread(() -> attempt(name, task), name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** As {@link #start}, but returns only when the thread has parked or ended. */
  public static Thread startAndPark(String name, Task task) throws InterruptedException {
    Thread thread = start(name, task);
    Program.waitUntil(
        () ->
            switch (thread.getState()) {
              case WAITING, TIMED_WAITING, TERMINATED -> true;
              default -> false;
            });
    return thread;
  }

  private static ExecutorService threadPerTask() throws ReflectiveOperationException {
    if (Runtime.version().feature() < 21) {
      return Executors.newCachedThreadPool();
    }
    return (ExecutorService)
        Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  private static void runUnchecked(Task task) {
    try {
      task.run();
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }
}
