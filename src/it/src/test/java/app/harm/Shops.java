package app.harm;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Pools on an in-memory database, and work to do with them. */
final class Shops {
  static final int PATIENT = 600_000;

  private Shops() {}

  static String url(String name) {
    return "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1";
  }

  /** The pool has started when this returns. */
  static HikariDataSource pool(String name, int size, int timeoutMillis) throws SQLException {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName(name);
    pool.setJdbcUrl(url(name));
    pool.setMaximumPoolSize(size);
    pool.setConnectionTimeout(timeoutMillis);
    pool.getConnection().close();
    return pool;
  }

  static Void work(DataSource pool, long millis) throws SQLException, InterruptedException {
    try (Connection connection = pool.getConnection()) {
      connection.createStatement().execute("SELECT 1");
      Thread.sleep(millis);
    }
    return null;
  }

  static void forget(DataSource pool) throws SQLException {
    pool.getConnection().createStatement().execute("SELECT 1");
  }
}
