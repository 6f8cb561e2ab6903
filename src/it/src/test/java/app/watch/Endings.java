package app.watch;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Ends a connection's use by other means than a plain close, and counts what can be had after. */
public final class Endings extends Proving {
  public static final int POOL_SIZE = 4;

  private final String url;
  private final List<Thread> borrowers = new ArrayList<>();
  private final List<Connection> held = new ArrayList<>();
  private HikariDataSource pool;
  private Callable<Connection> source;

  private Endings(String url) {
    this.url = url;
    source = () -> DriverManager.getConnection(url);
  }

  public static void main(String[] args) throws Exception {
    Program.serve(new Endings(args[0]));
  }

  public void usePool(String name, int timeoutMillis) throws SQLException {
    pool = Pools.patient(name, url, POOL_SIZE);
    pool.setConnectionTimeout(timeoutMillis);
    pool.setAllowPoolSuspension(true);
    pool.getConnection().close();
    source = pool::getConnection;
  }

  /** Reports how many connections can be held at once. Needs a {@code max-wait}. */
  public void countCapacity() throws Exception {
    Tasks.attempt("refusal", () -> hold(2 * POOL_SIZE));
    Program.figure("capacity", held.size());
    closeHeld();
  }

  public void hold(int count) throws Exception {
    for (int i = 0; i < count; i++) {
      held.add(source.call());
    }
  }

  public void closeHeld() {
    held.forEach(connection -> Tasks.attempt("close", connection::close));
    held.clear();
  }

  public void dropHeld() {
    held.clear();
  }

  public void evictHeld() {
    held.forEach(pool::evictConnection);
  }

  public void softEvictAll() {
    pool.getHikariPoolMXBean().softEvictConnections();
  }

  public void abortHeld() throws SQLException {
    for (Connection connection : held) {
      connection.abort(Runnable::run);
    }
  }

  /** Has the server end each session, and runs into the error that follows. */
  public void killHeld(String sql) {
    for (Connection connection : held) {
      Tasks.attempt(
          "killed",
          () -> {
            connection.createStatement().execute(sql);
            try (ResultSet rows = connection.createStatement().executeQuery("select 1")) {
              rows.next();
            }
          });
    }
  }

  public void resize(int size) {
    pool.getHikariConfigMXBean().setMinimumIdle(1);
    pool.getHikariConfigMXBean().setMaximumPoolSize(size);
  }

  public void suspend() {
    pool.getHikariPoolMXBean().suspendPool();
  }

  public void resumeAfter(int millis) throws InterruptedException {
    Thread.sleep(millis);
    pool.getHikariPoolMXBean().resumePool();
  }

  public void shutDown() {
    pool.close();
  }

  public void startBorrowers(int count) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      borrowers.add(Tasks.startAndPark("borrower " + i, () -> source.call().close()));
    }
  }

  public void joinBorrowers() throws InterruptedException {
    for (Thread borrower : borrowers) {
      borrower.join();
    }
  }
}
