package app.soak;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** The soak's calls to PostgreSQL. The test defines {@code seat}, by which the server counts. */
final class Sql {
  /** Larger than any limit of the soak, so that only the agent keeps calls under it. */
  private static final int POOL_SIZE = 8;

  private final HikariDataSource pool = new HikariDataSource();
  private final String url;

  Sql(String url) {
    this.url = url;
    pool.setPoolName("soak");
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(POOL_SIZE);
  }

  Connection pooled() throws SQLException {
    return pool.getConnection();
  }

  Connection unpooled() throws SQLException {
    return DriverManager.getConnection(url);
  }

  /** Runs the statement and closes the connection. */
  static void execute(Connection opened, String sql) throws SQLException {
    try (Connection connection = opened;
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  void commit() throws SQLException {
    try (Connection connection = pooled();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("SELECT seat('pooled')");
      statement.execute("INSERT INTO ledger VALUES ('committed')");
      connection.commit();
    }
  }

  /** Drops the connection in the middle of a transaction. */
  static void abandon(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.createStatement().execute("INSERT INTO ledger VALUES ('abandoned')");
  }
}
