package app.jdbc;

import app.support.Program;
import app.support.Tasks;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Database work, whatever the connections come from. It needs the tables of {@link #SCHEMA}. */
public abstract class Shop {
  /** The server keeps count in {@code gauge} of the connections at work. */
  public static final List<String> SCHEMA =
      List.of(
          "DROP TABLE IF EXISTS gauge",
          "DROP TABLE IF EXISTS orders",
          "CREATE TABLE gauge (id INT PRIMARY KEY, working INT, peak INT)",
          "INSERT INTO gauge VALUES (1, 0, 0)",
          "CREATE TABLE orders (id INT)");

  private final List<Connection> held = new ArrayList<>();

  protected abstract Connection connect() throws SQLException;

  /** Each task waits until {@code meet} have worked together, then works for {@code millis}. */
  public void burst(int tasks, int meet, int millis) throws Exception {
    long start = System.nanoTime();
    Tasks.burst(tasks, () -> work(meet, millis));
    Program.figure("millis", (System.nanoTime() - start) / 1_000_000);
  }

  public void once() {
    Tasks.attempt("once", () -> work(1, 0));
  }

  public void hold(int connections) throws SQLException {
    for (int i = 0; i < connections; i++) {
      held.add(connect());
    }
    Program.figure("class", held.get(0).getClass().getName());
  }

  public void closeHeld() throws SQLException {
    for (Connection connection : held) {
      connection.close();
    }
    held.clear();
  }

  /** Opens in this thread, then closes in another and once more in this one. */
  public void closeTwice(int times) throws Exception {
    for (int i = 0; i < times; i++) {
      Connection connection = connect();
      Tasks.start("closer", connection::close).join();
      connection.close();
    }
  }

  /** Drops connections in mid-transaction, each in a thread that then ends. */
  public void leak(int connections) throws InterruptedException {
    for (int i = 0; i < connections; i++) {
      Tasks.start("leak", this::placeOrderAndForget).join();
    }
  }

  /** Would also commit a leaked order, if its connection were handed on. */
  public void commit(int tasks) throws Exception {
    AtomicInteger seen = new AtomicInteger();
    Tasks.burst(
        tasks,
        () -> {
          try (Connection connection = connect();
              Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            seen.addAndGet(number(statement, "SELECT COUNT(*) FROM orders"));
            connection.commit();
          }
        });
    Program.figure("orders", seen);
  }

  private void placeOrderAndForget() throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    connection.createStatement().execute("INSERT INTO orders VALUES (4111)");
  }

  private void work(int meet, int millis) throws SQLException, InterruptedException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "UPDATE gauge SET peak = GREATEST(peak, working + 1), working = working + 1");
      do {
        Thread.sleep(millis);
      } while (number(statement, "SELECT peak FROM gauge") < meet);
      statement.execute("UPDATE gauge SET working = working - 1");
    }
  }

  private static int number(Statement statement, String query) throws SQLException {
    try (ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getInt(1);
    }
  }
}
