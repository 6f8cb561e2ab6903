package shop.backend;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/** Embedded H2 behind HikariCP. A stored function gives queries a duration and counts them. */
public final class Database {
  private static final Load LOAD = new Load();

  private Database() {}

  /** Returns the pool once it is full, so that no shape measures its start-up. */
  public static HikariDataSource openPool(int size, Duration borrowTimeout)
      throws SQLException, InterruptedException {
    HikariConfig config = new HikariConfig();
    config.setPoolName("orders");
    config.setJdbcUrl("jdbc:h2:mem:shop");
    config.setMaximumPoolSize(size);
    config.setConnectionTimeout(borrowTimeout.toMillis());
    HikariDataSource pool = new HikariDataSource(config);
    while (pool.getHikariPoolMXBean().getTotalConnections() < size) {
      Thread.sleep(10);
    }
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE ALIAS IF NOT EXISTS TAKE_TIME FOR 'shop.backend.Database.takeTime'");
      query(connection, 0);
    }
    return pool;
  }

  /** Runs a query that keeps the database busy for {@code millis}. */
  public static void query(Connection connection, int millis) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement("CALL TAKE_TIME(?)")) {
      statement.setInt(1, millis);
      statement.execute();
    }
  }

  /** The most queries that have run at once in this process. */
  public static int peak() {
    return LOAD.peak();
  }

  /** The stored function; H2 calls it. */
  public static void takeTime(int millis) throws InterruptedException {
    LOAD.enter();
    try {
      Thread.sleep(millis);
    } finally {
      LOAD.leave();
    }
  }
}
