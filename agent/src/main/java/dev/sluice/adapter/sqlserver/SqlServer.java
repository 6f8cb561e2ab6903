package dev.sluice.adapter.sqlserver;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import dev.sluice.guard.connect.Options;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/** Microsoft's driver and data source. It does not clean up after a dropped connection. */
@Library(id = "sqlserver", root = SqlServer.ROOT)
final class SqlServer {
  private static final String CONNECTION = "sqlserver.jdbc.SQLServerConnection";
  static final String ROOT = "com.microsoft.";
  private static final String SOURCE = "sqlserver.jdbc.SQLServerDataSource";
  private static final DriverGuard GUARD = new DriverGuard(Scope.of(SqlServer.class), new Traits());

  private SqlServer() {}

  @Hidden(type = ROOT + CONNECTION)
  static native Class<?> connectionClass();

  @Hidden(type = ROOT + SOURCE, method = "getURL")
  static native @Nullable String urlOf(Object source);

  @Hidden(type = ROOT + SOURCE, field = "connectionProps")
  static native Properties propertiesOf(Object source);

  @Hidden(type = ROOT + SOURCE, method = "getConnectionInternal")
  static native Object open(
      Object source, @Nullable String user, @Nullable String password, @Nullable Object pooled)
      throws SQLException;

  static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "sqlserver";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      return connectionClass().isInstance(result) ? result : null;
    }

    /** Azure's limits on sessions and workers. */
    @Override
    public boolean isServerFull(SQLException error) {
      return error.getErrorCode() == 10928 || error.getErrorCode() == 10929;
    }
  }

  @Hook(type = "sqlserver.jdbc.SQLServerDriver", method = DriverGuard.CONNECT)
  static final class Open {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(
        @Advice.This Driver driver,
        @Advice.Argument(0) String url,
        @Advice.Argument(1) @Nullable Properties given) {
      return GUARD.connect(driver, url, given);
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

  @Hook(type = SOURCE, method = "getConnectionInternal")
  static final class OpenFromSource {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(
        @Advice.This Object source,
        @Advice.Argument(0) @Nullable String user,
        @Advice.Argument(1) @Nullable String password,
        @Advice.Argument(2) @Nullable Object pooled) {
      Map<Object, Object> options = new HashMap<>(propertiesOf(source));
      if (user != null) {
        options.put(Options.USER, user);
      }
      return GUARD.connect(urlOf(source), options, () -> open(source, user, password, pooled));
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
