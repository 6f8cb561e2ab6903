package app.harm;

import app.support.Program;
import app.support.Tasks;
import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** More borrowers than a pool can serve within its timeout, on each kind of thread. */
public final class Crowds {
  private static final int CALLS = 30;
  private static final int TIMEOUT_MILLIS = 2000;
  private static final int HOLD_MILLIS = 120;

  public static void main(String[] args) throws Exception {
    Program.serve(new Crowds());
    System.exit(0);
  }

  /** Reports, under each kind's name, how many of its calls failed. */
  public void everyKind() throws Exception {
    Map<String, Executor> kinds = new LinkedHashMap<>();
    kinds.put("own", task -> new Thread(task).start());
    kinds.put("cached", Executors.newCachedThreadPool());
    kinds.put("per-task", perTask());
    kinds.put("fixed", Executors.newFixedThreadPool(CALLS));
    kinds.put("fork-join", new ForkJoinPool(CALLS));
    kinds.put("request", server(perTask(), Runnable::run));
    kinds.put("requests-fan-out", server(Executors.newFixedThreadPool(2), perTask()));

    Map<String, HikariDataSource> pools = new LinkedHashMap<>();
    for (String kind : kinds.keySet()) {
      pools.put(kind, Shops.pool(kind, 1, TIMEOUT_MILLIS));
    }
    Map<String, AtomicInteger> failures = new LinkedHashMap<>();
    CountDownLatch ended = new CountDownLatch(CALLS * kinds.size());
    for (String kind : kinds.keySet()) {
      AtomicInteger failed = new AtomicInteger();
      failures.put(kind, failed);
      for (int i = 0; i < CALLS; i++) {
        kinds.get(kind).execute(() -> borrow(pools.get(kind), failed, ended));
      }
    }
    ended.await();
    failures.forEach(Program::figure);
  }

  /** Some virtual threads borrow inside a monitor, and others only try to enter that monitor. */
  public void pinned() throws Exception {
    HikariDataSource pool = Shops.pool("pinned", 12, Shops.PATIENT);
    // HikariCP itself spins on a pinned thread while a borrower waits for it to connect.
    Program.waitUntil(() -> pool.getHikariPoolMXBean().getIdleConnections() == 12);
    Object monitor = new Object();
    AtomicInteger turn = new AtomicInteger();
    Tasks.burst(
        60,
        () -> {
          if (turn.incrementAndGet() % 10 != 0) {
            Shops.work(pool, 20);
            return;
          }
          synchronized (monitor) {
            Shops.work(pool, 20);
          }
        });
  }

  /** Holders of another pool's connections keep a small pool busy. One call holds nothing. */
  public void overtaken() throws Exception {
    HikariDataSource orders = Shops.pool("orders", 4, Shops.PATIENT);
    HikariDataSource audit = Shops.pool("audit", 1, Shops.PATIENT);
    FutureTask<Void> plain = new FutureTask<>(() -> Shops.work(audit, 0));
    ExecutorService loops = Executors.newCachedThreadPool();
    List<Future<?>> running = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      running.add(
          loops.submit(
              () -> {
                try (Connection ignored = orders.getConnection()) {
                  while (!plain.isDone()) {
                    Shops.work(audit, 20);
                  }
                }
                return null;
              }));
    }
    Program.waitUntil(() -> audit.getHikariPoolMXBean().getThreadsAwaitingConnection() >= 3);
    new Thread(plain).start();
    running.add(plain);
    Tasks.tally(running);
  }

  private static void borrow(HikariDataSource pool, AtomicInteger failed, CountDownLatch ended) {
    try {
      Shops.work(pool, HOLD_MILLIS);
    } catch (Exception refused) {
      failed.incrementAndGet();
    }
    ended.countDown();
  }

  private static Executor perTask() throws ReflectiveOperationException {
    return Runtime.version().feature() < 21
        ? Executors.newCachedThreadPool()
        : (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  /** Has each task passed to {@code then} by the handler of a real request. */
  private static Executor server(Executor requestThreads, Executor then) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), CALLS);
    LinkedBlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    server.setExecutor(requestThreads);
    server.createContext(
        "/",
        exchange -> {
          then.execute(tasks.remove());
          exchange.close();
        });
    server.start();
    return task -> {
      tasks.add(task);
      try (Socket socket = new Socket(loopback, server.getAddress().getPort())) {
        socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.UTF_8));
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    };
  }
}
