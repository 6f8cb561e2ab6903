package bench.app;

import java.util.concurrent.Semaphore;

/**
 * Starts 5,000 queries of 5 ms at once, behind a semaphore if asked, and prints the milliseconds.
 */
public final class Burst {
  private static final int TASKS = 5000;

  private Burst() {}

  public static void main(String[] args) throws Exception {
    Queries queries = new Queries("jdbc:h2:mem:bench");
    queries.run(500);
    Semaphore semaphore = new Semaphore(args.length > 0 ? Queries.POOL_SIZE : TASKS, true);
    long start = System.nanoTime();
    VirtualThreads.runAll(
        TASKS,
        () -> {
          semaphore.acquire();
          try {
            return queries.run(5);
          } finally {
            semaphore.release();
          }
        });
    System.out.println((System.nanoTime() - start) / 1e6);
  }
}
