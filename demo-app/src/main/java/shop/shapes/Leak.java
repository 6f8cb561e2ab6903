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

/** Steady checkouts, of which every fourth returns early and forgets its connection. */
public final class Leak {
  private static final int EMPTY_CART_EVERY = 4;

  private Leak() {}

  static Result run() throws SQLException, InterruptedException {
    return serve(36, Duration.ofMillis(20));
  }

  /** Leaks one connection a second for the given time, for a monitor to watch. */
  public static Result runSlowly(Duration time) throws SQLException, InterruptedException {
    return serve(
        time.toSeconds() * EMPTY_CART_EVERY, Duration.ofSeconds(1).dividedBy(EMPTY_CART_EVERY));
  }

  private static Result serve(long checkouts, Duration gap)
      throws SQLException, InterruptedException {
    ExecutorService threads = Threads.perTask();
    try (HikariDataSource pool = Database.openPool(5, Duration.ofSeconds(3))) {
      Tally tally = new Tally(checkouts);
      for (long customer = 1; customer <= checkouts; customer++) {
        boolean emptyCart = customer % EMPTY_CART_EVERY == 0;
        threads.execute(() -> tally.attempt(() -> checkOut(pool, emptyCart)));
        Thread.sleep(gap.toMillis());
      }
      return tally.await().withPeak(Database.peak());
    } finally {
      threads.shutdownNow();
    }
  }

  private static void checkOut(DataSource pool, boolean emptyCart) throws SQLException {
    Connection connection = pool.getConnection();
    Database.query(connection, 5);
    if (emptyCart) {
      return; // The bug on show: this path never closes the connection.
    }
    Database.query(connection, 5);
    connection.close();
  }
}
