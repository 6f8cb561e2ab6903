package app.watch;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;

/** Threads that borrow again before their last connection is back, yet are not deadlocked. */
public final class LookAlikes {
  /** Well past the two seconds after which a real deadlock is broken. */
  private static final long PAUSE_MILLIS = 3500;

  private static final int ITEMS = 4;

  private LookAlikes() {}

  public static void main(String[] args) throws Exception {
    for (Thread shape :
        List.of(
            Tasks.start("leaking loop", () -> leakingLoops("loop", 1)),
            Tasks.start("leaking loops", () -> leakingLoops("loops", 2)),
            Tasks.start("pipeline", () -> pipeline("pipeline", false)),
            Tasks.start("two-step pipeline", () -> pipeline("steps", true)))) {
      shape.join();
    }
  }

  private static void leakingLoops(String name, int threads) throws Exception {
    HikariDataSource pool = Pools.inMemory(name, 2);
    inThreads(
        threads,
        () -> {
          for (int i = 0; i < ITEMS; i++) {
            pool.getConnection();
          }
        });
  }

  /**
   * Two producers hand connections to a consumer that takes a long pause. With {@code twoSites},
   * they wait at another line than they hold from, and only the consumer's first close tells this
   * from a deadlock.
   */
  private static void pipeline(String name, boolean twoSites) throws Exception {
    HikariDataSource pool = Pools.inMemory(name, 2);
    BlockingQueue<Connection> belt = new LinkedBlockingQueue<>();
    if (twoSites) {
      Connection first = pool.getConnection();
      inThreads(1, first::close);
    }
    Thread consumer =
        Tasks.start(
            name + " consumer",
            () -> {
              Program.waitUntil(() -> belt.size() == 2);
              Thread.sleep(PAUSE_MILLIS);
              for (int i = 0; i < 2 * ITEMS; i++) {
                belt.take().close();
              }
            });
    CountDownLatch bothHold = new CountDownLatch(2);
    inThreads(
        2,
        () -> {
          for (int i = 0; i < ITEMS; i++) {
            if (twoSites && i > 0) {
              belt.add(pool.getConnection());
              continue;
            }
            belt.add(pool.getConnection());
            bothHold.countDown();
            bothHold.await();
          }
        });
    consumer.join();
  }

  private static void inThreads(int count, Tasks.Task task) throws Exception {
    Callable<Void> call =
        () -> {
          task.run();
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      for (Future<Void> result : threads.invokeAll(Collections.nCopies(count, call))) {
        result.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
