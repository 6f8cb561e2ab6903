package shop.shapes;

import java.net.URI;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import shop.tasks.Result;
import shop.tasks.Tally;

/** A fixed pool of workers, sized for throughput with no thought for the descriptor limit. */
final class WorkerPool {
  private static final int WORKERS = 400;
  private static final int ITEMS = 800;

  private WorkerPool() {}

  static Result run(URI catalog) throws InterruptedException {
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(WORKERS, WORKERS, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    workers.prestartAllCoreThreads();
    try {
      Tally tally = new Tally(ITEMS);
      for (int i = 0; i < ITEMS; i++) {
        int item = i;
        URI price = catalog.resolve("/price/" + item);
        workers.execute(() -> tally.attempt(() -> Catalog.readAndClose(item, Catalog.open(price))));
      }
      return tally.await();
    } finally {
      workers.shutdownNow();
    }
  }
}
