package dev.sluice.it.harness;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A throw-away database server on loopback. All but {@link #h2} are for {@link Full} tests. */
public abstract class Database implements AutoCloseable {
  public static final String USER = "shopkeeper";
  public static final String PASSWORD = "hunter2secret";

  /** An H2 TCP server inside the test JVM. Its data outlives {@link #kill}. */
  public static Database h2() throws IOException, SQLException {
    return new H2Database();
  }

  /** Takes server settings such as {@code max_connections=10}. */
  public static Database postgres(String... settings) throws IOException, SQLException {
    return new PostgresDatabase(settings);
  }

  /** Takes server settings such as {@code max_connections=10}. */
  public static Database mariadb(String... settings) throws IOException, SQLException {
    return new MariaDatabase(settings);
  }

  /** The JDBC URL with the credentials of {@link #USER}, who is no superuser except on H2. */
  public abstract String url();

  /** The coordinates of the driver, for {@link Fork#libraries}. */
  public abstract String driver();

  /** The sessions of {@link #USER} that the server has open, apart from the one that asks. */
  public abstract long sessions() throws SQLException;

  /** Drops every connection and stops listening. */
  public abstract void kill();

  /** Starts again after {@link #kill}, on the same port and data. */
  public abstract void start() throws IOException, SQLException;

  @Override
  public abstract void close() throws SQLException;

  public void execute(String... statements) throws SQLException {
    executeAt(url(), statements);
  }

  /** The first column of the query's first row. */
  public long number(String query) throws SQLException {
    return numberAt(url(), query);
  }

  static void executeAt(String url, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  static long numberAt(String url, String query) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  static boolean answers(String url) {
    try {
      return numberAt(url, "SELECT 1") == 1;
    } catch (SQLException notYet) {
      return false;
    }
  }
}
