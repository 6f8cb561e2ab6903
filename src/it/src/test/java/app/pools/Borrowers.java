package app.pools;

import app.contract.PoolClient;
import app.support.Program;
import app.support.Tasks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.sql.DataSource;

/** Uses the pool library that its argument names. Each method makes a pool of its own. */
public final class Borrowers<P extends DataSource> {
  private static final int PATIENT = 60_000;

  private final PoolClient<P> library;

  private Borrowers(PoolClient<P> library) {
    this.library = library;
  }

  public static void main(String[] args) throws Exception {
    Object library = Class.forName(args[0]).getConstructor().newInstance();
    Program.serve(new Borrowers<>((PoolClient<?>) library));
    System.exit(0);
  }

  /** Takes longer than the pool's timeout to drain. */
  public void burst(int tasks, int holdMillis, int timeoutMillis) throws Exception {
    P pool = library.open(2, timeoutMillis);
    closeAll(hold(pool, 2));
    Tasks.burst(
        tasks,
        () -> {
          try (Connection unused = pool.getConnection()) {
            Thread.sleep(holdMillis);
          }
        });
    library.shutDown(pool);
  }

  public void exhaust(int timeoutMillis) throws Exception {
    P pool = library.open(1, timeoutMillis);
    List<Connection> held = hold(pool, 1);
    long start = System.nanoTime();
    Tasks.start("exhausted", pool::getConnection).join();
    Program.figure("waited", (System.nanoTime() - start) / 1_000_000);
    closeAll(held);
    library.shutDown(pool);
  }

  public void growAndShutDown() throws Exception {
    P pool = library.open(1, PATIENT);
    List<Connection> held = hold(pool, 1);
    library.resize(pool, 2);
    held.addAll(hold(pool, 1));
    Thread waiter = Tasks.start("waiter", () -> held.addAll(hold(pool, 3, 1)));
    Program.waitUntil(() -> isAtSluice(waiter));
    Program.figure("pending", library.waiting(pool));
    library.shutDown(pool);
    waiter.join();
  }

  /** The pool itself ends the first borrow, whose handle is closed much later. */
  public void takeBack() throws Exception {
    P pool = library.openForTakingBack(PATIENT);
    Connection first = pool.getConnection();
    library.takeBack(pool, first);
    Tasks.start("successor", () -> pool.getConnection().close()).join();
    Tasks.attempt("late", first::close);
    library.shutDown(pool);
  }

  public void keepParts() throws Exception {
    P pool = library.open(KeptParts.COUNT + 1, PATIENT);
    KeptParts.run(library, pool);
    library.shutDown(pool);
  }

  private static boolean isAtSluice(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0
        && stack[0].getMethodName().equals("park")
        && Arrays.stream(stack).anyMatch(frame -> frame.getClassName().endsWith(".Admission"));
  }

  /** On a busy machine, opening a connection can outlast a short timeout. */
  private static List<Connection> hold(DataSource pool, int count) throws SQLException {
    return hold(pool, count, 20);
  }

  private static List<Connection> hold(DataSource pool, int count, int attempts)
      throws SQLException {
    List<Connection> held = new ArrayList<>();
    int failures = 0;
    while (held.size() < count) {
      try {
        held.add(pool.getConnection());
      } catch (SQLException e) {
        if (++failures == attempts) {
          throw e;
        }
      }
    }
    return held;
  }

  private static void closeAll(List<Connection> held) throws SQLException {
    for (Connection connection : held) {
      connection.close();
    }
  }
}
