package dev.sluice.guard.connect;

import dev.sluice.alert.Frames;
import dev.sluice.call.Call;
import dev.sluice.guard.Scope;
import dev.sluice.support.Background;
import dev.sluice.support.IdentityTable;
import java.lang.ref.Reference;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Gives each unpooled connection a permit, from connect to close. A {@code connect} method waits
 * for the permit, and its result goes to {@link Connect#end}.
 */
public final class DriverGuard {
  /** Selects {@link Driver#connect}, whatever class it is declared to return. */
  public static final String CONNECT = "connect(Ljava/lang/String;Ljava/util/Properties;)L*";

  /** By the registry of resources: every copy of a driver meets the same full server. */
  private static final IdentityTable<Quotas> QUOTAS = new IdentityTable<>();

  final Scope scope;
  final DriverTraits traits;
  final Quotas quotas;
  private final IdentityTable<Call> calls = new IdentityTable<>();

  public DriverGuard(Scope scope, DriverTraits traits) {
    this.scope = scope;
    this.traits = traits;
    quotas = QUOTAS.getOrMake(scope.resources(), () -> new Quotas(scope.clock()));
  }

  /** For {@link Driver#connect}. */
  public @Nullable Connect connect(Driver driver, String url, @Nullable Properties given) {
    return connect(url, given, () -> driver.connect(url, given));
  }

  /**
   * For any method that opens a connection. Returns null if the URL is another driver's, or if the
   * connect is part of one that has a permit.
   *
   * @param again calls that method once more, with the same arguments; null where the database is
   *     never full
   */
  public @Nullable Connect connect(
      @Nullable String url, @Nullable Map<?, ?> given, @Nullable Callable<?> again) {
    String scheme = traits.scheme();
    if (url == null
        || (scheme != null && !DatabaseName.isFor(scheme, url))
        || !Connect.isOwn(url, scheme != null)) {
      return null;
    }
    return new Connect(this, Login.of(traits, url, given == null ? Map.of() : given), again)
        .begin();
  }

  /** For a driver that may turn out to wrap another, which then takes the permit over. */
  public @Nullable Connect connectTentatively(
      Driver driver, String url, @Nullable Properties given, Runnable whenWrapper) {
    Frames.addLibraryPackage(driver.getClass().getName());
    Connect connect = connect(driver, url, given);
    return connect == null ? null : connect.tentatively(whenWrapper);
  }

  /**
   * Starts a close, and returns a token for {@link #closed}. The permit is detached now, as a pool
   * may lend the same object again before the close ends.
   */
  public @Nullable Object closing(Object connection) {
    return calls.remove(connection);
  }

  /** Returns the permit, if the connection had one. */
  public void closed(Object connection, @Nullable Object token) {
    try {
      if (token instanceof Call call) {
        call.giveBack();
      }
    } finally {
      Reference.reachabilityFence(connection);
    }
  }

  /** In place of {@link #closed}, for a close that threw and may have left the connection open. */
  public void closeFailed(Connection connection, @Nullable Object token) {
    if (token instanceof Call call) {
      follow(connection, call);
      askIfClosed(connection);
    }
  }

  /** A driver closes a broken connection itself, and code that asks first never calls close(). */
  public void askedIfClosed(Object connection, boolean closed) {
    Call call = closed ? calls.remove(connection) : null;
    if (call != null) {
      call.close();
    }
  }

  /** Asks on another thread, since the driver may wait for a lock that a hung query holds. */
  public void askIfClosed(Connection connection) {
    if (calls.get(connection) != null) {
      Background.isolate(() -> askedIfClosed(connection, isClosed(connection)));
    }
  }

  /** Keeps the permit until the connection is closed or collected. */
  void follow(Object connection, Call call) {
    Cleanup cleanup = traits.cleanup(connection, call.resource().name());
    Call earlier = calls.remove(connection);
    if (earlier != null) {
      earlier.close(); // The driver has handed out the same object again.
    }
    calls.put(connection, call);
    call.watch(connection, cleanup.recovery);
  }

  private static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException | RuntimeException broken) {
      return true; // A connection that cannot even say so is of no more use.
    }
  }
}
