package app.harm;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** Pools that stand still for a while, some innocently and some not. */
public final class Stalls {
  /** Longer than the agent takes to suspect a leak or a deadlock. */
  private static final int HOLD_MILLIS = 3000;

  private final List<long[]> live = new ArrayList<>();
  private ThreadPoolExecutor workers;
  private HikariDataSource pool;
  private HttpClient client;

  public static void main(String[] args) throws Exception {
    Program.serve(new Stalls());
    System.exit(0);
  }

  public void fillHeap(int megabytes) {
    for (int i = 0; i < megabytes * 16; i++) {
      live.add(new long[8 * 1024]);
    }
    Program.figure("chunks", live.size());
  }

  public void busy() throws Exception {
    DataSource busy = Shops.pool("busy", 2, Shops.PATIENT);
    List<Future<?>> calls = new ArrayList<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    for (int i = 0; i < 4; i++) {
      int millis = i < 2 ? HOLD_MILLIS : 0;
      calls.add(threads.submit(() -> useFromHelper(busy, millis)));
      Thread.sleep(50);
    }
    Tasks.tally(calls);
  }

  /** Every task runs the same method, so only the executor knows that they are not one task. */
  public void suspended() throws Exception {
    DataSource shared = Shops.pool("suspended", 2, Shops.PATIENT);
    ExecutorService threads = Executors.newFixedThreadPool(2);
    CyclicBarrier together = new CyclicBarrier(2);
    List<Future<?>> calls = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      boolean suspends = i < 2;
      calls.add(threads.submit(() -> step(shared, suspends, together)));
    }
    Tasks.tally(calls);
  }

  public void leak() throws Exception {
    DataSource leaky = Shops.pool("leaky", 1, Shops.PATIENT);
    Shops.forget(leaky);
    Shops.work(leaky, 0);
  }

  /** Starts every thread that the program itself will need. */
  public void prepare(String url) throws Exception {
    workers = (ThreadPoolExecutor) Executors.newFixedThreadPool(4);
    workers.prestartAllCoreThreads();
    client = HttpClient.newBuilder().executor(workers).build();
    client.send(HttpRequest.newBuilder(URI.create(url)).build(), info -> discard());
    pool = Shops.pool("orders", 2, Shops.PATIENT);
    Program.waitUntil(() -> pool.getHikariPoolMXBean().getIdleConnections() == 2);
  }

  public void startThread() {
    try {
      new Thread(() -> {}).start();
      Program.figure("thread", "started");
    } catch (OutOfMemoryError noThread) {
      Program.figure("thread", "refused");
    }
  }

  public void deadlock() throws Exception {
    CyclicBarrier together = new CyclicBarrier(2);
    Callable<Void> nested =
        () -> {
          try (Connection ignored = pool.getConnection()) {
            together.await();
            return Shops.work(pool, 0);
          }
        };
    Tasks.tally(workers.invokeAll(List.of(nested, nested)));
  }

  /** Returns once all are answered. The client's futures would need a thread to complete on. */
  public void burst(String url, int calls) throws Exception {
    CountDownLatch answered = new CountDownLatch(calls);
    for (int i = 0; i < calls; i++) {
      var unused =
          client.sendAsync(
              HttpRequest.newBuilder(URI.create(url)).build(),
              info -> {
                answered.countDown();
                return discard();
              });
    }
    answered.await();
  }

  private static HttpResponse.BodySubscriber<Void> discard() {
    return HttpResponse.BodySubscribers.discarding();
  }

  private static Void useFromHelper(DataSource pool, int millis) throws Exception {
    try (Connection ignored = begin(pool)) {
      Thread.sleep(millis);
    }
    return null;
  }

  private static Connection begin(DataSource pool) throws Exception {
    Connection connection = pool.getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  private static Void step(DataSource pool, boolean suspends, CyclicBarrier together)
      throws Exception {
    if (!suspends) {
      return Shops.work(pool, 0);
    }
    Connection connection = pool.getConnection();
    together.await();
    CompletableFuture.delayedExecutor(HOLD_MILLIS, TimeUnit.MILLISECONDS)
        .execute(() -> Tasks.attempt("closed", connection::close));
    return null;
  }
}
