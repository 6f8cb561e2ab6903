package app.watch;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tasks that ask for a resource while they hold one. The first holders wait for each other before
 * they ask, so the deadlock is certain.
 */
public final class Nesting {
  public static final int SIZE = 4;
  public static final int TASKS = 40;

  private interface Resource extends Callable<AutoCloseable> {}

  public static void main(String[] args) throws Exception {
    Program.serve(new Nesting());
  }

  public void pooled(String name, int holders) throws Exception {
    try (HikariDataSource pool = Pools.inMemory(name, SIZE)) {
      nest(holders, pool::getConnection, pool::getConnection);
    }
  }

  public void threeDeep(String name) throws Exception {
    try (HikariDataSource pool = Pools.inMemory(name, SIZE)) {
      nest(SIZE, pool::getConnection, () -> holdingWhile(pool::getConnection));
    }
  }

  private static AutoCloseable holdingWhile(Resource resource) throws Exception {
    try (AutoCloseable ignored = resource.call()) {
      Thread.sleep(2);
      return resource.call();
    }
  }

  public void unpooled(String url) throws Exception {
    nest(SIZE, () -> DriverManager.getConnection(url), () -> DriverManager.getConnection(url));
  }

  /** As when a token is refreshed in the middle of a download. */
  public void http(String origin) throws Exception {
    nest(SIZE, download(origin), () -> Web.open(origin + "/token").getInputStream());
  }

  /** One thread opens every body, in turn or all at once, before it closes any. */
  public void gather(String origin, String order) throws Exception {
    List<CompletableFuture<HttpResponse<InputStream>>> calls = new ArrayList<>();
    for (int i = 0; i < 3 * SIZE; i++) {
      calls.add(
          Web.CLIENT.sendAsync(Web.get(origin + "/part?hold=body"), BodyHandlers.ofInputStream()));
      if (order.equals("in-turn")) {
        calls.get(i).join();
      }
    }
    calls.forEach(CompletableFuture::join);
    for (var call : calls) {
      call.join().body().close();
    }
  }

  public void twoPools() throws Exception {
    try (HikariDataSource east = Pools.inMemory("east", SIZE);
        HikariDataSource west = Pools.inMemory("west", SIZE)) {
      cross(east::getConnection, west::getConnection);
    }
  }

  public void poolAndOrigin(String origin) throws Exception {
    try (HikariDataSource pool = Pools.inMemory("mixed", SIZE)) {
      cross(pool::getConnection, download(origin));
    }
  }

  private static Resource download(String origin) {
    return () -> Web.stream(origin + "/download?hold=body").body();
  }

  private static void nest(int holders, Resource outer, Resource inner) throws Exception {
    CountDownLatch allHeld = new CountDownLatch(holders);
    Tasks.burst(TASKS, () -> outer(outer, allHeld, inner));
  }

  private static void cross(Resource one, Resource other) throws Exception {
    CountDownLatch allHeld = new CountDownLatch(2 * SIZE);
    AtomicInteger turn = new AtomicInteger();
    Tasks.burst(
        TASKS,
        () -> {
          if (turn.incrementAndGet() % 2 == 0) {
            outer(one, allHeld, other);
          } else {
            outer(other, allHeld, one);
          }
        });
  }

  private static void outer(Resource first, CountDownLatch allHeld, Resource second)
      throws Exception {
    try (AutoCloseable ignored = first.call()) {
      allHeld.countDown();
      allHeld.await();
      inner(second);
    }
  }

  private static void inner(Resource second) throws Exception {
    second.call().close();
  }
}
