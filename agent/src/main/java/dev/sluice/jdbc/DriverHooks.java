package dev.sluice.jdbc;

import static java.util.Objects.requireNonNull;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Where each {@link Driver} opens and closes its connections, and what its server's errors mean.
 */
final class DriverHooks implements DriverGuard.Traits {
  private static final String MYSQL_HANDLER = "mysql.cj.jdbc.ha.MultiHostConnectionProxy";
  private static final int MARIADB_DEFAULT_TIMEOUT_MILLIS = 30_000;
  private static final Member.Method GET_URL = Member.method("getURL", 0);
  private static final Member.Method INITIAL_URL = Member.method("initialUrl", 0);
  private static final Member.Method USER = Member.method("user", 0);
  private static final Member.Method CONNECT_TIMEOUT = Member.method("connectTimeout", 0);
  private static final Member.Method LOGIN_TIMEOUT = Member.method("getLoginTimeout", 0);
  private static final Member.Field MARIADB_CONNECTION = Member.field("connection");

  private final Driver driver;
  private final DriverGuard guard;

  DriverHooks(Driver driver, Resources resources) {
    this.driver = driver;
    guard = new DriverGuard(resources, this);
  }

  void plan(Plan plan) {
    Plan.Type connection =
        plan.type(driver.connectionClass())
            .around(guard::close, "close()V")
            .after(guard::askedIfClosed, "isClosed()Z");
    // In these two, abort() does nothing, and so frees no permit.
    if (driver != Driver.H2 && driver != Driver.SQLITE) {
      connection.around(guard::close, "abort");
    }
    Plan.Type entry = plan.type(driver.driverClass());
    switch (driver) {
      case H2 -> planH2(plan, entry, connection);
      case POSTGRESQL -> entry.around(byUrl("connect"), DriverGuard.CONNECT);
      case MARIADB -> planMariaDb(plan, entry);
      case MYSQL -> planMySql(plan, entry);
      case SQLSERVER -> planSqlServer(plan, entry);
      case ORACLE -> planOracle(plan, entry, connection);
      case SQLITE -> {
        entry.around(byUrl("createConnection"), "createConnection");
        connection.needs("db");
      }
    }
  }

  @Override
  public boolean isServerFull(SQLException error) {
    int code = error.getErrorCode();
    return switch (driver) {
      case POSTGRESQL -> Quota.TOO_MANY_CONNECTIONS.equals(error.getSQLState());
      // The server's limit, every user's, and the account's, whose code hourly quotas share.
      case MARIADB, MYSQL ->
          code == 1040
              || code == 1203
              || (code == 1226 && String.valueOf(error.getMessage()).contains("max_user_conn"));
      // Azure's limits on sessions and workers.
      case SQLSERVER -> code == 10928 || code == 10929;
      // Sessions, processes, the user's sessions, and a listener with no handler left.
      case ORACLE -> code == 18 || code == 20 || code == 2391 || code == 12516 || code == 12519;
      case H2, SQLITE -> false;
    };
  }

  @Override
  public boolean opened(Object result, Ticket ticket) {
    Object connection = result;
    if (Proxy.isProxyClass(result.getClass())) {
      // Its statements lead to the handler, and not to the proxy.
      connection = Proxy.getInvocationHandler(result);
    } else if (isA(result, "mariadb.jdbc.MariaDbPoolConnection")) {
      connection = MARIADB_CONNECTION.get(result);
    }
    // Any other class has a close() that no hook sees.
    boolean followed = isA(connection, driver.connectionClass()) || isA(connection, MYSQL_HANDLER);
    if (followed) {
      guard.follow(
          connection, ticket, Dropped.recovery(driver, connection, ticket.resource().name()));
    }
    return followed;
  }

  private void planH2(Plan plan, Plan.Type entry, Plan.Type connection) {
    Member.Method plain = Member.method("getConnection", 0);
    Member.Method asUser = Member.method("getConnection", 2);
    entry.around(byUrl("connect"), DriverGuard.CONNECT);
    connection.needs("session");
    plan.optionalType("h2.jdbcx.JdbcDataSource")
        .needs("getURL", "getLoginTimeout")
        .around(
            (source, arguments) ->
                connect(
                    GET_URL.call(source),
                    h2Options(source),
                    () -> (arguments.length == 0 ? plain : asUser).call(source, arguments)),
            "getConnection");
  }

  private static Map<String, Object> h2Options(Object source) {
    Object seconds = LOGIN_TIMEOUT.get(source);
    return seconds.equals(0) ? Map.of() : Map.of(Login.LOGIN_TIMEOUT, seconds);
  }

  private void planMariaDb(Plan plan, Plan.Type entry) {
    // The driver and the data source meet in this method, which later versions have moved.
    String selector = "?connect(*/Configuration;)*";
    Member.Method open = Member.overload("connect", "Configuration");
    Hook.Around connect =
        (type, arguments) ->
            arguments[0] == null
                ? null
                : connectMariaDb(arguments[0], () -> open.call(type, arguments));
    plan.type("mariadb.jdbc.Configuration").needs("initialUrl", "user", "connectTimeout");
    entry.around(connect, selector);
    plan.optionalType("mariadb.jdbc.NonRegisteringDriver").around(connect, selector);

    // With pool=true, a permit lasts from the borrow to the close() that hands it back.
    Member.Field configuration = Member.field("conf");
    Member.Method borrow = Member.method("getPoolConnection", 0);
    plan.type("mariadb.jdbc.pool.Pool")
        .needs("conf")
        .around(OwnConnect.HOOK, "addConnection")
        .around(
            (pool, arguments) -> connectMariaDb(configuration.get(pool), () -> borrow.call(pool)),
            "getPoolConnection()*");
    plan.type("mariadb.jdbc.MariaDbPoolConnection").needs("connection");
  }

  private Hook.@Nullable Exit connectMariaDb(Object configuration, Callable<@Nullable Object> again)
      throws Exception {
    Map<String, @Nullable Object> options = new HashMap<>();
    options.put(Login.USER, USER.call(configuration));
    Object millis = CONNECT_TIMEOUT.get(configuration);
    if (!millis.equals(MARIADB_DEFAULT_TIMEOUT_MILLIS)) {
      options.put(Login.CONNECT_TIMEOUT, millis);
    }
    return connect(INITIAL_URL.call(configuration), options, again);
  }

  private void planMySql(Plan plan, Plan.Type entry) {
    Member.Field handler = Member.field("thisAsProxy");
    entry.around(byUrl("connect"), DriverGuard.CONNECT);
    plan.type(MYSQL_HANDLER).around(this::multiHostCall, "invoke");
    // What a statement gives as its connection: these close without passing through invoke().
    Hook.Around close = (wrapper, arguments) -> guard.close(handler.get(wrapper), arguments);
    plan.type("mysql.cj.jdbc.ha.MultiHostMySQLConnection")
        .needs("thisAsProxy")
        .around(close, "close()V", "abort");
    plan.type("mysql.cj.jdbc.ha.LoadBalancedMySQLConnection").around(close, "?close()V", "?abort");
    plan.type("mysql.cj.jdbc.ha.ReplicationMySQLConnection").around(close, "?close()V", "?abort");
  }

  private Hook.@Nullable Exit multiHostCall(Object handler, @Nullable Object[] arguments) {
    return switch (((Method) requireNonNull(arguments[1])).getName()) {
      case "close", "abort", "abortInternal" -> guard.close(handler, arguments);
      case "isClosed" ->
          (closed, thrown) -> {
            guard.askedIfClosed(handler, closed);
            return closed;
          };
      default -> null;
    };
  }

  private void planSqlServer(Plan plan, Plan.Type entry) {
    Member.Field properties = Member.field("connectionProps");
    Member.Method open = Member.method("getConnectionInternal", 3);
    entry.around(byUrl("connect"), DriverGuard.CONNECT);
    plan.type("sqlserver.jdbc.SQLServerDataSource")
        .needs("connectionProps", "getURL")
        .around(
            (source, arguments) ->
                connect(
                    GET_URL.call(source),
                    asUser((Map<?, ?>) properties.get(source), arguments[0]),
                    () -> open.call(source, arguments)),
            "getConnectionInternal");
  }

  private static Map<?, ?> asUser(Map<?, ?> properties, @Nullable Object user) {
    Map<Object, Object> options = new HashMap<>(properties);
    if (user != null) {
      options.put(Login.USER, user);
    }
    return options;
  }

  private void planOracle(Plan plan, Plan.Type entry, Plan.Type connection) {
    Member.Method open = Member.method("connect", 3);
    entry
        .around(byUrl("connect"), DriverGuard.CONNECT)
        .around(
            (self, arguments) ->
                connect(arguments[0], arguments[1], () -> open.call(self, arguments)),
            "?connect(Ljava/lang/String;Ljava/util/Properties;*Builder;)*"); // The data sources'.
    connection.around(guard::close, "?doClose()V", "?closeAsyncOracle");
    plan.type("jdbc.driver.T4CConnection").around(guard::close, "?close()V");
  }

  /** For a method that takes a URL and properties. */
  private Hook.Around byUrl(String method) {
    Member.Method open = Member.overload(method, "String", "Properties");
    return (self, arguments) ->
        connect(arguments[0], arguments[1], () -> open.call(self, arguments));
  }

  private Hook.@Nullable Exit connect(
      @Nullable Object url, @Nullable Object properties, Callable<@Nullable Object> again) {
    if (!(url instanceof String text) || !driver.accepts(text) || !Connect.isOwn(text, true)) {
      return null;
    }
    Map<?, ?> given = properties instanceof Map<?, ?> map ? map : Map.of();
    return guard.connect(Login.of(driver, text, given), again);
  }

  private static boolean isA(Object object, String relativeName) {
    Class<?> type = object.getClass();
    while (type != null && !type.getName().endsWith(relativeName)) {
      type = type.getSuperclass();
    }
    return type != null;
  }
}
