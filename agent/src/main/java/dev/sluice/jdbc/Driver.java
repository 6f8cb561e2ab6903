package dev.sluice.jdbc;

import dev.sluice.library.Hook;
import dev.sluice.library.Library;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The drivers whose unpooled connections are guarded. */
public enum Driver implements Library {
  H2("h2", "org.", 0, "h2.jdbc.JdbcConnection", "h2.Driver", "h2.jdbcx.JdbcDataSource") {
    @Override
    void plan(Plan plan, DriverGuard guard) {
      Member.Method url = Member.method("getURL", 0);
      plan.type("h2.Driver").around(connectByUrl(guard), CONNECT);
      plan.optionalType("h2.jdbcx.JdbcDataSource")
          .needs("getURL")
          .around((source, arguments) -> connect(guard, url.call(source)), "getConnection");
      // Its abort() does nothing, so that frees no permit.
      plan.type(connectionClass()).needs("session").around(guard::close, "close");
    }

    /** A dropped connection's session stays open, with its locks, until H2's next connect. */
    @Override
    Recovery recovery(Object connection) {
      Object session = H2Members.SESSION.get(connection);
      return new Recovery() {
        @Override
        public void reclaim() throws Exception {
          H2Members.CLOSE.call(session);
        }

        @Override
        public boolean isDestructive() {
          return true;
        }
      };
    }
  },

  POSTGRESQL("postgresql", "org.", 5432, "postgresql.jdbc.PgConnection", "postgresql.Driver") {
    @Override
    void plan(Plan plan, DriverGuard guard) {
      plan.type("postgresql.Driver").around(connectByUrl(guard), CONNECT);
      plan.type(connectionClass()).around(guard::close, "close", "abort");
    }
  },

  MARIADB(
      "mariadb",
      "org.",
      3306,
      "mariadb.jdbc.Connection",
      "mariadb.jdbc.Driver",
      "mariadb.jdbc.NonRegisteringDriver") {
    @Override
    void plan(Plan plan, DriverGuard guard) {
      Member.Method url = Member.method("initialUrl", 0);
      // The driver and the data source meet in this method, which later versions have moved.
      Hook.Around connect =
          (driver, arguments) ->
              arguments[0] == null ? null : connect(guard, url.call(arguments[0]));
      plan.type("mariadb.jdbc.Configuration").needs("initialUrl");
      plan.type("mariadb.jdbc.Driver").around(connect, "?connect(*/Configuration;)*");
      plan.optionalType("mariadb.jdbc.NonRegisteringDriver")
          .around(connect, "?connect(*/Configuration;)*");
      plan.type(connectionClass()).around(guard::close, "close", "abort");
    }
  },

  MYSQL(
      "mysql", "com.", 3306, "mysql.cj.jdbc.ConnectionImpl", "mysql.cj.jdbc.NonRegisteringDriver") {
    @Override
    void plan(Plan plan, DriverGuard guard) {
      plan.type("mysql.cj.jdbc.NonRegisteringDriver").around(connectByUrl(guard), CONNECT);
      plan.type(connectionClass()).around(guard::close, "close", "abort");
    }
  };

  private static final String CONNECT = "connect(Ljava/lang/String;Ljava/util/Properties;)*";

  private final String scheme;
  private final String root;
  private final int defaultPort;

  @SuppressWarnings("ImmutableEnumChecker") // List.of gives an immutable list.
  private final List<String> classes;

  /** The first class is the driver's connection. */
  Driver(String scheme, String root, int defaultPort, String... classes) {
    this.scheme = scheme;
    this.root = root;
    this.defaultPort = defaultPort;
    this.classes = List.of(classes);
  }

  abstract void plan(Plan plan, DriverGuard guard);

  /** Most drivers close a collected connection's socket themselves, which rolls back. */
  Recovery recovery(Object connection) {
    return Recovery.NONE;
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
    plan(plan, new DriverGuard(resources, this::recoveryIfFollowed));
  }

  String connectionClass() {
    return classes.get(0);
  }

  Hook.Around connectByUrl(DriverGuard guard) {
    return (driver, arguments) -> connect(guard, arguments[0]);
  }

  /** A driver is also asked about other drivers' URLs, and answers null. */
  Hook.@Nullable Exit connect(DriverGuard guard, @Nullable Object url) {
    return url instanceof String text && text.startsWith("jdbc:" + scheme)
        ? guard.connect(text, defaultPort)
        : null;
  }

  /** Any other class, such as a multi-host proxy, has a close() that no hook sees. */
  private @Nullable Recovery recoveryIfFollowed(Object connection) {
    return connection.getClass().getName().endsWith(connectionClass())
        ? recovery(connection)
        : null;
  }

  private static final class H2Members {
    static final Member.Field SESSION = Member.field("session");
    static final Member.Method CLOSE = Member.method("close", 0);
  }
}
