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

/**
 * Each payment borrows a second connection for its audit record while it holds the first, as {@code
 * REQUIRES_NEW} does. Once payments hold the whole pool, none can go on.
 */
final class Deadlock {
  private static final int PAYMENTS = 100;

  private Deadlock() {}

  static Result run() throws SQLException, InterruptedException {
    ExecutorService threads = Threads.perTask();
    try (HikariDataSource pool = Database.openPool(10, Duration.ofSeconds(5))) {
      Tally tally = new Tally(PAYMENTS);
      for (int payment = 0; payment < PAYMENTS; payment++) {
        threads.execute(() -> tally.attempt(() -> pay(pool)));
      }
      return tally.await().withPeak(Database.peak());
    } finally {
      threads.shutdownNow();
    }
  }

  private static void pay(DataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      Database.query(connection, 50);
      audit(pool);
    }
  }

  private static void audit(DataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      Database.query(connection, 2);
    }
  }
}
