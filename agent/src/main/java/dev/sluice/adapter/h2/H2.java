package dev.sluice.adapter.h2;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Cleanup;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import dev.sluice.guard.connect.Options;
import java.util.Map;
import java.util.Properties;
import net.bytebuddy.asm.Advice;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.jspecify.annotations.Nullable;

/** H2's driver, and its data source, which does not go through the driver. */
@Library(id = "h2", root = "org.")
final class H2 {
  private static final String CONNECTION = "h2.jdbc.JdbcConnection";
  private static final DriverGuard GUARD = new DriverGuard(Scope.of(H2.class), new Traits());

  private H2() {}

  /** The getter's type differs between versions. */
  @Hidden(field = "session")
  static native AutoCloseable sessionOf(JdbcConnection connection);

  static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "h2";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      return result instanceof JdbcConnection ? result : null;
    }

    /** H2 closes a dropped connection itself only once the next one has opened the database. */
    @Override
    public Cleanup cleanup(Object connection, String database) {
      return database.contains("mem:")
          ? Cleanup.NOT_NEEDED
          : Cleanup.closingWeakly(sessionOf((JdbcConnection) connection));
    }
  }

  @Hook(type = "h2.Driver", method = DriverGuard.CONNECT)
  static final class Open {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(
        @Advice.Argument(0) String url, @Advice.Argument(1) @Nullable Properties given) {
      return GUARD.connect(url, given, null);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Connect connect,
        @Advice.Return @Nullable Object result,
        @Advice.Thrown @Nullable Throwable thrown) {
      Connect.end(connect, result, thrown);
    }
  }

  @Hook(type = "?h2.jdbcx.JdbcDataSource", method = "getConnection")
  static final class OpenFromSource {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(@Advice.This JdbcDataSource source) {
      int seconds = source.getLoginTimeout();
      return GUARD.connect(
          source.getURL(), seconds == 0 ? null : Map.of(Options.LOGIN_TIMEOUT, seconds), null);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Connect connect,
        @Advice.Return @Nullable Object result,
        @Advice.Thrown @Nullable Throwable thrown) {
      Connect.end(connect, result, thrown);
    }
  }

  /** Its abort() does nothing, and so frees no permit. */
  @Hook(type = CONNECTION, method = "close()V")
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
