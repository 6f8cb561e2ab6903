package dev.sluice.adapter.mariadb;

import dev.sluice.adapter.mysql.MySqlErrors;
import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Cleanup;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import dev.sluice.guard.connect.Options;
import dev.sluice.guard.connect.OwnConnects;
import dev.sluice.support.Clock;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Connection;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.MariaDbPoolConnection;
import org.mariadb.jdbc.pool.Pool;

/**
 * MariaDB's driver. With {@code pool=true}, a permit lasts from the borrow to the close that hands
 * the connection back.
 */
@Library(id = "mariadb", root = "org.")
public final class MariaDb {
  private static final String CONNECTION = "mariadb.jdbc.Connection";
  private static final String POOL = "mariadb.jdbc.pool.Pool";
  private static final int DEFAULT_TIMEOUT_MILLIS = 30_000;
  private static final DriverGuard GUARD = new DriverGuard(Scope.of(MariaDb.class), new Traits());

  private MariaDb() {}

  @Hidden(method = "initialUrl")
  static native @Nullable String urlOf(Configuration configuration);

  @Hidden(field = "conf")
  static native Configuration configurationOf(Pool pool);

  /** Its type differs between versions. */
  @Hidden(method = "getPoolConnection")
  static native Object borrow(Pool pool) throws SQLException;

  @Hidden(field = "connection")
  static native Object connectionOf(MariaDbPoolConnection pooled);

  private static @Nullable Connect connect(Configuration configuration, Callable<?> again) {
    Map<String, @Nullable Object> options = new HashMap<>();
    options.put(Options.USER, configuration.user());
    if (configuration.connectTimeout() != DEFAULT_TIMEOUT_MILLIS) {
      options.put(Options.CONNECT_TIMEOUT, configuration.connectTimeout());
    }
    return GUARD.connect(urlOf(configuration), options, again);
  }

  public static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "mariadb";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      Object connection =
          result instanceof MariaDbPoolConnection pooled ? connectionOf(pooled) : result;
      return connection instanceof Connection ? connection : null;
    }

    @Override
    public Cleanup cleanup(Object connection, String database) {
      return Cleanup.NOT_NEEDED;
    }

    @Override
    public boolean isServerFull(SQLException error) {
      return MySqlErrors.isServerFull(error);
    }

    @Override
    public long timeoutNanos(Options options) {
      return options.loginTimeout(Clock.MILLISECOND, Options.CONNECT_TIMEOUT);
    }
  }

  /** The driver and the data source meet in this method, which later versions have moved. */
  @Hook(
      type = {"mariadb.jdbc.Driver", "?mariadb.jdbc.NonRegisteringDriver"},
      method = "?connect(*/Configuration;)*")
  static final class Open {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(@Advice.Argument(0) @Nullable Configuration configuration) {
      return configuration == null
          ? null
          : connect(configuration, () -> Driver.connect(configuration));
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    @Advice.AssignReturned.ToReturned(index = 0)
    @Advice.AssignReturned.ToThrown(index = 1)
    static @Nullable Object @Nullable [] exit(
        @Advice.Enter @Nullable Connect connect,
        @Advice.Return @Nullable Object result,
        @Advice.Thrown @Nullable Throwable thrown) {
      return Connect.end(connect, result, thrown);
    }
  }

  @Hook(type = POOL, method = "getPoolConnection()*")
  static final class Borrow {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(@Advice.This Pool pool) {
      return connect(configurationOf(pool), () -> borrow(pool));
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    @Advice.AssignReturned.ToReturned(index = 0)
    @Advice.AssignReturned.ToThrown(index = 1)
    static @Nullable Object @Nullable [] exit(
        @Advice.Enter @Nullable Connect connect,
        @Advice.Return @Nullable Object result,
        @Advice.Thrown @Nullable Throwable thrown) {
      return Connect.end(connect, result, thrown);
    }
  }

  @Hook(type = POOL, method = "addConnection")
  static final class Fill {
    @Advice.OnMethodEnter(inline = false)
    static Object enter() {
      return OwnConnects.begin();
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Object token) {
      OwnConnects.end(token);
    }
  }

  @Hook(
      type = CONNECTION,
      method = {"close()V", "abort"})
  static final class Close {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Object enter(@Advice.This Object connection) {
      return GUARD.closing(connection);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.This Object connection, @Advice.Enter @Nullable Object token) {
      GUARD.closed(connection, token);
    }
  }

  @Hook(type = CONNECTION, method = "isClosed()Z")
  static final class IsClosed {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object connection, @Advice.Return boolean closed) {
      GUARD.askedIfClosed(connection, closed);
    }
  }
}
