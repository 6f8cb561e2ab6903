package dev.sluice.adapter.mysql;

import com.mysql.cj.jdbc.ConnectionImpl;
import com.mysql.cj.jdbc.ha.MultiHostConnectionProxy;
import com.mysql.cj.jdbc.ha.MultiHostMySQLConnection;
import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Cleanup;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import dev.sluice.guard.connect.Options;
import dev.sluice.support.Clock;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/**
 * Connector/J. A connection to several hosts is a proxy, and its permit is tied to the proxy's
 * handler, since that is what its statements lead to.
 */
@Library(id = "mysql", root = "com.")
public final class MySql {
  private static final String CONNECTION = "mysql.cj.jdbc.ConnectionImpl";
  private static final DriverGuard GUARD = new DriverGuard(Scope.of(MySql.class), new Traits());

  private MySql() {}

  @Hidden(field = "thisAsProxy")
  static native Object handlerOf(MultiHostMySQLConnection wrapper);

  public static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "mysql";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      Object connection =
          Proxy.isProxyClass(result.getClass()) ? Proxy.getInvocationHandler(result) : result;
      return connection instanceof ConnectionImpl || connection instanceof MultiHostConnectionProxy
          ? connection
          : null;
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
      return Math.min(
          options.loginTimeout(Clock.SECOND),
          options.timeout(Clock.MILLISECOND, Options.CONNECT_TIMEOUT));
    }
  }

  @Hook(type = "mysql.cj.jdbc.NonRegisteringDriver", method = DriverGuard.CONNECT)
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

  @Hook(type = "mysql.cj.jdbc.ha.MultiHostConnectionProxy", method = "invoke")
  static final class CallOnProxy {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Object enter(@Advice.This Object handler, @Advice.Argument(1) Method method) {
      return switch (method.getName()) {
        case "close", "abort", "abortInternal" -> GUARD.closing(handler);
        default -> null;
      };
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.This Object handler,
        @Advice.Argument(1) Method method,
        @Advice.Enter @Nullable Object token,
        @Advice.Return @Nullable Object result) {
      GUARD.closed(handler, token);
      if (method.getName().equals("isClosed")) {
        GUARD.askedIfClosed(handler, Boolean.TRUE.equals(result));
      }
    }
  }

  /** What a statement gives as its connection closes without passing through the proxy. */
  @Hook(
      type = "mysql.cj.jdbc.ha.MultiHostMySQLConnection",
      method = {"close()V", "abort"})
  @Hook(
      type = {
        "mysql.cj.jdbc.ha.LoadBalancedMySQLConnection",
        "mysql.cj.jdbc.ha.ReplicationMySQLConnection"
      },
      method = {"?close()V", "?abort"})
  static final class CloseWrapper {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Object enter(@Advice.This MultiHostMySQLConnection wrapper) {
      return GUARD.closing(handlerOf(wrapper));
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.This MultiHostMySQLConnection wrapper, @Advice.Enter @Nullable Object token) {
      GUARD.closed(handlerOf(wrapper), token);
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
