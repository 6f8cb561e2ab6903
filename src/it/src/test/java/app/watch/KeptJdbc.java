package app.watch;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Lets go of connection handles in every way that is not a leak. */
public final class KeptJdbc extends Keeping {
  /** More than it takes C2 to compile a method, with the thresholds the test sets. */
  private static final int HOT = 1000;

  private static final String UPDATE = "update turnstile set turns = turns + 1";

  private final String url;
  private final HikariDataSource pool;
  private final List<Thread> blockedCalls = new ArrayList<>();
  private final Connection blocker;

  private KeptJdbc(String url) throws SQLException {
    this.url = url;
    pool = Pools.patient("parts", url, 30);
    pool.setMinimumIdle(0);
    blocker = DriverManager.getConnection(url);
    blocker.setAutoCommit(false);
  }

  public static void main(String[] args) throws Exception {
    KeptJdbc program = new KeptJdbc(args[0]);
    Program.serve(program);
    program.blocker.close();
  }

  public void keepParts() throws Exception {
    boolean postgres = url.startsWith("jdbc:postgresql:");
    Map<String, JdbcPart> parts = postgres ? JdbcPart.ofPostgres(url) : JdbcPart.ofH2();
    for (Map.Entry<String, JdbcPart> part : parts.entrySet()) {
      keep("pooled " + part.getKey(), pool::getConnection, part.getValue());
      // Without a pool, H2 itself closes a connection of which only a LOB's stream is left.
      if (postgres || !part.getKey().matches(".*-(stream|reader)")) {
        keep("unpooled " + part.getKey(), () -> DriverManager.getConnection(url), part.getValue());
      }
    }
    if (postgres) {
      keep("pooled copy", pool::getConnection, JdbcPart::copying);
    }
  }

  private void keep(String name, Callable<Connection> source, JdbcPart part) throws Exception {
    keep(
        name,
        () -> {
          Connection connection = source.call();
          connection.setAutoCommit(false);
          return part.keep(connection);
        });
  }

  /** Compiled code forgets a handle at its last use, which may be the start of its close. */
  public void raceCollections() throws Exception {
    ExecutorService closer = Executors.newSingleThreadExecutor();
    String memory = Pools.memoryUrl("races");
    try (HikariDataSource races = Pools.inMemory("races", 4)) {
      for (Callable<Connection> source :
          List.<Callable<Connection>>of(
              races::getConnection, () -> DriverManager.getConnection(memory))) {
        for (int i = 0; i < HOT; i++) {
          closeAtOnce(source);
          closeThroughResultSet(source);
          handOver(source, closer);
        }
      }
      CompletableFuture.runAsync(() -> {}, closer).join();
    }
    closer.shutdown();
  }

  private static void closeAtOnce(Callable<Connection> source) throws Exception {
    source.call().close();
  }

  private static void closeThroughResultSet(Callable<Connection> source) throws Exception {
    ResultSet rows = source.call().createStatement().executeQuery("select 1");
    rows.next();
    rows.getStatement().getConnection().close();
  }

  private static void handOver(Callable<Connection> source, ExecutorService closer)
      throws Exception {
    Connection connection = source.call();
    closer.execute(
        () -> {
          try {
            connection.close();
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
        });
  }

  /** Starts two updates that wait for a row lock. Only the call itself refers to each handle. */
  public void blockOnDeadHandles() throws Exception {
    try (Connection warm = pool.getConnection()) {
      for (int i = 0; i < HOT; i++) {
        execute(() -> warm, "select 1");
      }
    }
    try (Statement lock = blocker.createStatement()) {
      lock.execute(UPDATE);
    }
    blockedCalls.add(Tasks.start("pooled call", () -> execute(pool::getConnection, UPDATE)));
    blockedCalls.add(
        Tasks.start(
            "unpooled call", () -> execute(() -> DriverManager.getConnection(url), UPDATE)));
  }

  private static void execute(Callable<Connection> source, String sql) throws Exception {
    source.call().createStatement().execute(sql);
  }

  public void unblock() throws Exception {
    blocker.rollback();
    for (Thread call : blockedCalls) {
      call.join();
    }
  }
}
