package dev.sluice.adapter.oracle;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import dev.sluice.guard.connect.Options;
import dev.sluice.support.Clock;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/** Oracle's driver and data sources. It does not clean up after a dropped connection. */
@Library(id = "oracle", root = "oracle.")
public final class Oracle {
  private static final String CONNECTION = "jdbc.driver.PhysicalConnection";
  private static final String DRIVER = "jdbc.driver.OracleDriver";
  private static final DriverGuard GUARD = new DriverGuard(Scope.of(Oracle.class), new Traits());

  private Oracle() {}

  @Hidden(type = "oracle." + CONNECTION)
  static native Class<?> connectionClass();

  @Hidden(type = "oracle." + DRIVER, method = "connect", optional = true)
  static native Object open(
      Object driver, String url, @Nullable Properties given, @Nullable Object builder)
      throws SQLException;

  public static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "oracle";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      return connectionClass().isInstance(result) ? result : null;
    }

    /** Sessions, processes, the user's sessions, and a listener with no handler left. */
    @Override
    public boolean isServerFull(SQLException error) {
      int code = error.getErrorCode();
      return code == 18 || code == 20 || code == 2391 || code == 12516 || code == 12519;
    }

    @Override
    public long timeoutNanos(Options options) {
      long connect =
          Math.min(
              options.timeout(Clock.SECOND, "connect_timeout"),
              options.timeout(Clock.MILLISECOND, "oracle.net.connect_timeout"));
      return Math.min(
          connect,
          options.loginTimeout(Clock.SECOND, "oracle.jdbc.logintimeout", Options.LOGIN_TIMEOUT));
    }
  }

  @Hook(type = DRIVER, method = DriverGuard.CONNECT)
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

  @Hook(type = DRIVER, method = "?connect(Ljava/lang/String;Ljava/util/Properties;*Builder;)*")
  static final class OpenFromSource {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(
        @Advice.This Object driver,
        @Advice.Argument(0) String url,
        @Advice.Argument(1) @Nullable Properties given,
        @Advice.Argument(2) @Nullable Object builder) {
      return GUARD.connect(url, given, () -> open(driver, url, given, builder));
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
      method = {"close()V", "abort", "?doClose()V", "?closeAsyncOracle"})
  @Hook(type = "jdbc.driver.T4CConnection", method = "?close()V")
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
