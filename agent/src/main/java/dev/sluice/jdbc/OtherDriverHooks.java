package dev.sluice.jdbc;

import dev.sluice.alert.Frames;
import dev.sluice.library.Hook;
import dev.sluice.library.Plan;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Background;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Guards a driver of which only JDBC's contract is known. It may close a connection in ways that no
 * hook sees, so a collected connection frees its permit but proves no leak.
 */
final class OtherDriverHooks implements DriverGuard.Traits {
  /**
   * The schemes that open nothing themselves: a stored procedure's way to its own session, and
   * drivers that only call another. More of those are added as they are seen to.
   */
  private final Set<String> wrappers =
      new CopyOnWriteArraySet<>(
          List.of("jdbc:default", "jdbc:p6spy", "jdbc:log4jdbc", "jdbc:otel"));

  private final DriverGuard guard;
  private final ClassValue<Boolean> followable;

  OtherDriverHooks(Resources resources, Predicate<Class<?>> weaver) {
    guard = new DriverGuard(resources, this);
    followable =
        new ClassValue<>() {
          @Override
          protected Boolean computeValue(Class<?> type) {
            if (Proxy.isProxyClass(type) || !weave(weaver, type, "close")) {
              return false;
            }
            weave(weaver, type, "isClosed");
            weave(weaver, type, "abort", Executor.class);
            return true;
          }
        };
  }

  void plan(Plan plan) {
    plan.type(OtherDrivers.DRIVER).around(this::connect, DriverGuard.CONNECT);
    plan.type(OtherDrivers.CONNECTION)
        .around(this::close, "close()V")
        .around(this::abort, "abort(Ljava/util/concurrent/Executor;)V")
        .after(guard::askedIfClosed, "isClosed()Z");
  }

  @Override
  public boolean isServerFull(SQLException error) {
    return Quota.TOO_MANY_CONNECTIONS.equals(error.getSQLState());
  }

  @Override
  public boolean opened(Object connection, Ticket ticket) {
    boolean followed = followable.get(connection.getClass());
    if (followed) {
      guard.follow(connection, ticket, Recovery.UNPROVEN);
    }
    return followed;
  }

  private Hook.@Nullable Exit connect(Object self, @Nullable Object[] arguments) {
    if (!(self instanceof java.sql.Driver driver) || !(arguments[0] instanceof String url)) {
      return null;
    }
    String scheme = DatabaseName.scheme(url);
    if (wrappers.contains(scheme) || !accepts(driver, url) || !Connect.isOwn(url, false)) {
      return null;
    }
    Frames.addLibraryPackage(driver.getClass().getName());
    Properties given = (Properties) arguments[1];
    return guard
        .connect(
            Login.of(null, url, given == null ? Map.of() : given), () -> driver.connect(url, given))
        .tentatively(() -> wrappers.add(scheme));
  }

  /** Derby, for one, refuses to close a connection in mid-transaction, and keeps it open. */
  private Hook.@Nullable Exit close(Object connection, @Nullable Object[] arguments) {
    Ticket ticket = guard.detach(connection);
    return ticket == null
        ? null
        : (result, thrown) -> {
          if (thrown == null) {
            ticket.giveBack();
          } else {
            guard.follow(connection, ticket, Recovery.UNPROVEN);
            askIfClosed(connection);
          }
          return result;
        };
  }

  /** In some drivers it does nothing. */
  private Hook.@Nullable Exit abort(Object connection, @Nullable Object[] arguments) {
    return guard.isFollowed(connection) ? Hook.Exit.always(() -> askIfClosed(connection)) : null;
  }

  /** On another thread, since the driver may wait for a lock that a hung query holds. */
  private void askIfClosed(Object connection) {
    Background.isolate(
        () -> {
          boolean closed = true;
          try {
            closed = ((Connection) connection).isClosed();
          } catch (SQLException | RuntimeException broken) {
            // A connection that cannot even say so is of no more use.
          }
          guard.askedIfClosed(connection, closed);
        });
  }

  private static boolean accepts(java.sql.Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException | RuntimeException unreadable) {
      return false;
    }
  }

  /** Weaves the class that has the code which a call on {@code type} would run. */
  private static boolean weave(
      Predicate<Class<?>> weaver, Class<?> type, String name, Class<?>... parameters) {
    try {
      Method method = type.getMethod(name, parameters);
      // The compiler's bridge to a public method of a package-private class has no hook.
      while (method.isBridge()) {
        method = method.getDeclaringClass().getSuperclass().getMethod(name, parameters);
      }
      return (method.getModifiers() & (Modifier.ABSTRACT | Modifier.NATIVE)) == 0
          && weaver.test(method.getDeclaringClass());
    } catch (NoSuchMethodException | LinkageError missingOptionalDependency) {
      return false;
    }
  }
}
