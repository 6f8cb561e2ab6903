package shop.shapes;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import shop.backend.Database;
import shop.tasks.Join;
import shop.tasks.Result;
import shop.tasks.Tally;
import shop.tasks.Task;

/**
 * Checks the rows of a file in parallel and cancels the rest at the first error. Each file has one
 * bad row, and its check succeeds by finding that row. It fails when a pool timeout comes first.
 */
final class FirstError {
  private static final int FILES = 3;
  private static final int ROWS = 300;
  private static final int BAD_ROW = 250;

  private FirstError() {}

  static Result run() throws SQLException, InterruptedException {
    try (HikariDataSource pool = Database.openPool(10, Duration.ofMillis(500))) {
      Tally tally = new Tally(FILES);
      for (int file = 0; file < FILES; file++) {
        tally.attempt(() -> findBadRow(pool));
      }
      return tally.await().withPeak(Database.peak());
    }
  }

  private static void findBadRow(DataSource pool) throws ExecutionException, InterruptedException {
    List<Task> checks =
        IntStream.range(0, ROWS).<Task>mapToObj(row -> () -> checkRow(pool, row)).toList();
    try {
      Join.untilFirstError(checks);
    } catch (ExecutionException first) {
      if (first.getCause() instanceof SQLDataException) {
        return;
      }
      throw first;
    }
    throw new IllegalStateException("The bad row went unnoticed");
  }

  private static void checkRow(DataSource pool, int row) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      Database.query(connection, 50);
      if (row == BAD_ROW) {
        throw new SQLDataException("Unknown product in row " + row);
      }
    }
  }
}
