package app.pools;

import app.support.Program;
import app.support.Tasks;
import app.support.Tasks.Task;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;

/** Borrowers that wait, with or without the agent. */
public final class Waiters {
  public static final int WAIT = 300;
  static final int PATIENT = 60_000;

  /** A task on the one thread of an executor, which may not outwait a timeout. */
  record Worker(Thread thread, Future<?> end) {
    void join() throws Exception {
      end.get();
    }
  }

  private Waiters() {}

  /** Reports as {@link Tasks#attempt} does, and also {@code name.millis} and {@code name.flag}. */
  static Worker start(String name, Task task) throws Exception {
    ExecutorService executor = Executors.newFixedThreadPool(1);
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Future<?> end =
        executor.submit(
            () -> {
              thread.complete(Thread.currentThread());
              long start = System.nanoTime();
              Tasks.attempt(name, task);
              Program.figure(name + ".millis", (System.nanoTime() - start) / 1_000_000);
              Program.figure(name + ".flag", Thread.interrupted());
            });
    executor.shutdown();
    return new Worker(thread.get(), end);
  }

  /** Returns once the borrower is waiting, or has ended. */
  static Worker borrow(String name, DataSource pool) throws Exception {
    Worker worker = start(name, () -> pool.getConnection().close());
    Program.waitUntil(() -> worker.end.isDone() || isParked(worker.thread));
    return worker;
  }

  /** Has a borrower wait {@link #WAIT} milliseconds for a pool's one connection. */
  static void keepWaiting(DataSource pool, Task meanwhile) throws Exception {
    Worker waiter;
    try (Connection unused = pool.getConnection()) {
      waiter = borrow("served", pool);
      Thread.sleep(WAIT);
      meanwhile.run();
    }
    waiter.join();
  }

  static boolean isAtSluice(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().endsWith(".Admission"));
  }

  /** On a busy machine, opening a connection can outlast a short timeout. */
  static Connection hold(DataSource pool) throws SQLException {
    for (int attempts = 1; ; attempts++) {
      try {
        return pool.getConnection();
      } catch (SQLException e) {
        if (attempts == 20) {
          throw e;
        }
      }
    }
  }

  private static boolean isParked(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0 && List.of("park", "wait", "wait0").contains(stack[0].getMethodName());
  }
}
