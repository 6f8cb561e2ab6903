package dev.sluice.jdbc;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The drivers that Sluice knows by name. This table is loaded at start-up, so it holds only data;
 * {@link DriverHooks} has the code. {@link OtherDrivers} guards the rest.
 */
public enum Driver implements Library {
  H2("h2", "org.", 0, "h2.jdbc.JdbcConnection", "h2.Driver", "h2.jdbcx.JdbcDataSource"),

  POSTGRESQL("postgresql", "org.", 5432, "postgresql.jdbc.PgConnection", "postgresql.Driver"),

  MARIADB(
      "mariadb",
      "org.",
      3306,
      "mariadb.jdbc.Connection",
      "mariadb.jdbc.Driver",
      "mariadb.jdbc.NonRegisteringDriver",
      "mariadb.jdbc.pool.Pool"),

  MYSQL(
      "mysql",
      "com.",
      3306,
      "mysql.cj.jdbc.ConnectionImpl",
      "mysql.cj.jdbc.NonRegisteringDriver",
      "mysql.cj.jdbc.ha.MultiHostConnectionProxy",
      "mysql.cj.jdbc.ha.MultiHostMySQLConnection",
      "mysql.cj.jdbc.ha.LoadBalancedMySQLConnection",
      "mysql.cj.jdbc.ha.ReplicationMySQLConnection"),

  SQLSERVER(
      "sqlserver",
      "com.microsoft.",
      1433,
      "sqlserver.jdbc.SQLServerConnection",
      "sqlserver.jdbc.SQLServerDriver",
      "sqlserver.jdbc.SQLServerDataSource"),

  ORACLE(
      "oracle",
      "oracle.",
      1521,
      "jdbc.driver.PhysicalConnection",
      "jdbc.driver.OracleDriver",
      "jdbc.driver.T4CConnection"),

  SQLITE("sqlite", "org.", 0, "sqlite.SQLiteConnection", "sqlite.JDBC");

  private final String scheme;
  private final String root;
  private final int defaultPort;

  @SuppressWarnings("ImmutableEnumChecker") // List.of gives an immutable list.
  private final List<String> classes;

  /** The first class is the driver's connection, and the second its {@code java.sql.Driver}. */
  Driver(String scheme, String root, int defaultPort, String... classes) {
    this.scheme = scheme;
    this.root = root;
    this.defaultPort = defaultPort;
    this.classes = List.of(classes);
  }

  @Override
  public String id() {
    return scheme;
  }

  @Override
  public String root() {
    return root;
  }

  @Override
  public List<String> classes() {
    return classes;
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    new DriverHooks(this, resources).plan(plan);
  }

  /** The driver that a URL is for, if it is one of these. */
  static @Nullable Driver of(String url) {
    for (Driver driver : values()) {
      if (driver.accepts(url)) {
        return driver;
      }
    }
    return null;
  }

  int defaultPort() {
    return defaultPort;
  }

  String connectionClass() {
    return classes.get(0);
  }

  String driverClass() {
    return classes.get(1);
  }

  /** A driver is also asked about other drivers' URLs, and answers null. */
  boolean accepts(String url) {
    String start = "jdbc:" + scheme;
    return url.regionMatches(true, 0, start, 0, start.length())
        && (url.startsWith(":", start.length()) || url.startsWith("+", start.length()));
  }
}
