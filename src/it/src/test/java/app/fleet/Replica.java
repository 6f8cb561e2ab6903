package app.fleet;

import app.support.Program;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One replica of a service, whose threads call a supplier in a loop. */
public final class Replica {
  private final List<Thread> callers = new ArrayList<>();
  private final AtomicInteger served = new AtomicInteger();
  private final AtomicInteger failed = new AtomicInteger();
  private volatile boolean working;

  public static void main(String[] args) throws Exception {
    Program.serve(new Replica());
  }

  public void work(String url, int threads) {
    working = true;
    for (int i = 0; i < threads; i++) {
      Thread caller =
          new Thread(
              () -> {
                while (working) {
                  fetch(url);
                }
              });
      caller.setDaemon(true);
      caller.start();
      callers.add(caller);
    }
  }

  /** Returns once this many more calls have been answered. */
  public void advance(int calls) throws InterruptedException {
    int goal = served.get() + calls;
    Program.waitUntil(() -> served.get() >= goal);
  }

  public void rest() throws InterruptedException {
    working = false;
    for (Thread caller : callers) {
      caller.join();
    }
    callers.clear();
    Program.figure("failed", failed);
  }

  /** As a graceful shutdown does, well after the exit has begun. */
  public void callAtExit(String url, int calls) {
    Runnable lastCalls =
        () -> {
          for (int i = 0; i < calls; i++) {
            fetch(url);
          }
          Program.figure("failed", failed);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(lastCalls));
  }

  public void fetch(String url) {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      body.readAllBytes();
      served.incrementAndGet();
    } catch (IOException e) {
      failed.incrementAndGet();
      e.printStackTrace();
    }
  }
}
