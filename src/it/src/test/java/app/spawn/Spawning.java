package app.spawn;

import app.support.Program;
import app.support.Tasks;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Spawns a virtual thread for each task, from every kind of thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Kept futures would fill the heap themselves.
public final class Spawning {
  /** Named as Netty's event loops are. */
  private static final class FastThreadLocalThread extends Thread {
    FastThreadLocalThread(Runnable task) {
      super(task);
    }
  }

  public static void main(String[] args) throws Exception {
    Program.serve(new Spawning());
    System.exit(0);
  }

  /** Each task keeps a kilobyte while it waits for one of a few slots. */
  public void flood(int tasks) throws Exception {
    ExecutorService executor = executor();
    Semaphore slots = new Semaphore(20);
    AtomicInteger done = new AtomicInteger();
    int peak = 0;
    for (int i = 1; i <= tasks; i++) {
      byte[] payload = new byte[1024];
      boolean slow = i % 50 == 0;
      executor.submit(
          () -> {
            slots.acquire();
            Thread.sleep(slow ? 1 : payload[0]);
            slots.release();
            return done.incrementAndGet();
          });
      peak = Math.max(peak, i - done.get());
    }
    executor.shutdown();
    executor.awaitTermination(1, TimeUnit.DAYS);
    Program.figure("done", done);
    Program.figure("peak", peak);
  }

  /** Spawns tasks that all wait until the last has started. */
  public void barrier(String spawner, int tasks) throws Exception {
    ExecutorService executor = executor();
    CountDownLatch started = new CountDownLatch(tasks);
    Callable<Void> task =
        () -> {
          started.countDown();
          started.await();
          return null;
        };
    Runnable loop = () -> Collections.nCopies(tasks, task).forEach(executor::submit);
    long start = System.nanoTime();
    switch (spawner) {
      case "application" -> loop.run();
      case "event loop" -> new FastThreadLocalThread(loop).start();
      case "common pool" -> ForkJoinPool.commonPool().execute(loop);
      case "own task" -> executor.execute(loop);
      case "timed batch" -> executor.invokeAll(Collections.nCopies(tasks, task), 1, TimeUnit.DAYS);
      case "JDK server" -> serve(executor, task, tasks);
      case "holder" -> {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
          loop.run();
          connection.commit();
        }
      }
      default -> throw new IllegalArgumentException(spawner);
    }
    started.await();
    Program.figure("millis", (System.nanoTime() - start) / 1_000_000);
  }

  /** The server's dispatcher is a plain thread. */
  private static void serve(ExecutorService executor, Callable<Void> task, int requests)
      throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), requests);
    server.setExecutor(executor);
    server.createContext("/", exchange -> Tasks.attempt("served", task::call));
    server.start();
    for (int i = 0; i < requests; i++) {
      try (Socket socket =
          new Socket(InetAddress.getLoopbackAddress(), server.getAddress().getPort())) {
        socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private static ExecutorService executor() throws ReflectiveOperationException {
    return (ExecutorService)
        Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }
}
