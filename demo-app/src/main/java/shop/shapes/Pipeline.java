package shop.shapes;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import shop.tasks.Result;
import shop.tasks.Tally;

/**
 * One stage opens downloads and the next reads and closes them. The first is the faster and the
 * queue between them has no bound, so open sockets pile up in it.
 */
final class Pipeline {
  private static final int PHOTOS = 500;
  private static final int RESIZE_MILLIS = 5;

  private Pipeline() {}

  static Result run(URI catalog) throws InterruptedException {
    ExecutorService openers = Executors.newFixedThreadPool(16);
    ExecutorService resizer = Executors.newSingleThreadExecutor();
    try {
      Tally tally = new Tally(PHOTOS);
      for (int i = 0; i < PHOTOS; i++) {
        int item = i;
        openers.execute(
            () -> {
              try {
                InputStream photo = Catalog.open(catalog.resolve("/photo/" + item));
                resizer.execute(() -> tally.attempt(() -> resize(item, photo)));
              } catch (IOException failure) {
                tally.failure(failure);
              }
            });
      }
      return tally.await();
    } finally {
      openers.shutdownNow();
      resizer.shutdownNow();
    }
  }

  private static void resize(int item, InputStream photo) throws IOException, InterruptedException {
    Catalog.readAndClose(item, photo);
    Thread.sleep(RESIZE_MILLIS);
  }
}
