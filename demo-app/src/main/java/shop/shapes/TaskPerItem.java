package shop.shapes;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import javax.sql.DataSource;
import shop.backend.Database;
import shop.tasks.Result;
import shop.tasks.Tally;
import shop.tasks.Threads;

/** A thread for every order. Two seconds of work queue at a pool that waits for half of one. */
final class TaskPerItem {
  private static final int ORDERS = 1000;

  private TaskPerItem() {}

  static Result run() throws SQLException, InterruptedException {
    ExecutorService threads = Threads.perTask();
    try (HikariDataSource pool = Database.openPool(10, Duration.ofMillis(500))) {
      Tally tally = new Tally(ORDERS);
      for (int order = 0; order < ORDERS; order++) {
        threads.execute(() -> tally.attempt(() -> saveOrder(pool)));
      }
      return tally.await().withPeak(Database.peak());
    } finally {
      threads.shutdownNow();
    }
  }

  private static void saveOrder(DataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      Database.query(connection, 20);
    }
  }
}
