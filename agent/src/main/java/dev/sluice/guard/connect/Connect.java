package dev.sluice.guard.connect;

import dev.sluice.call.Call;
import dev.sluice.call.Caller;
import dev.sluice.call.Conditions;
import dev.sluice.call.Rejection;
import dev.sluice.guard.Refused;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Policy;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One connect, from its wait for a permit to its outcome, through any refusals of a full server.
 */
public final class Connect {
  /** "The client could not establish the connection". */
  private static final String CANNOT_CONNECT = "08001";

  private static final int DEEPEST_CAUSE = 8;

  /** These databases take no descriptor. */
  private static final Pattern IN_MEMORY = Pattern.compile("jdbc:\\w++:(?:file:)?:?mem(?:ory)?:");

  /** The thread's connect through a driver that may turn out to wrap another. */
  private static final ThreadLocal<@Nullable Connect> TENTATIVE = new ThreadLocal<>();

  private final DriverGuard guard;
  private final Quotas quotas;
  private final Login login;
  private final @Nullable Callable<?> again;
  private final Caller caller = Caller.current();
  private final long arrived;
  private Call call;
  private @Nullable Quota quota;
  private @Nullable SQLException refusal;
  private @Nullable Runnable whenWrapper;
  private boolean takenOver;
  private boolean followed;

  Connect(DriverGuard guard, Login login, @Nullable Callable<?> again) {
    this.guard = guard;
    this.login = login;
    this.again = again;
    quotas = guard.quotas;
    call = guard.scope.begin(Kind.JDBC, login.database());
    arrived = guard.scope.clock().now();
  }

  /**
   * Ends the method that began a connect, after trying again for as long as the server is full.
   *
   * @return null to leave the method's outcome as it is; or else the connection that a later try
   *     made, and null for what was thrown, for exit advice to assign by their indexes
   */
  public static @Nullable Object @Nullable [] end(
      @Nullable Connect connect, @Nullable Object result, @Nullable Throwable thrown) {
    if (connect == null || connect.takenOver) {
      return null;
    }
    Object connection = connect.end(result, thrown);
    return thrown == null || connection == null ? null : new @Nullable Object[] {connection, null};
  }

  /**
   * Whether a connect needs a permit of its own. One inside a pool's or a driver's does not, except
   * that the real driver takes over from a wrapper: it has the database's name and the connection.
   *
   * @param known whether the driver is one that Sluice knows by name
   */
  static boolean isOwn(String url, boolean known) {
    Caller caller = Caller.current();
    Connect outer = caller.isConnecting() ? TENTATIVE.get() : null;
    if (outer != null) {
      boolean wrapped =
          !DatabaseName.scheme(outer.login.database()).equals(DatabaseName.scheme(url));
      if (wrapped && outer.whenWrapper != null) {
        outer.whenWrapper.run();
      }
      if (wrapped || known) {
        TENTATIVE.remove();
        outer.takenOver = true;
        outer.call.close();
        outer.leaveQuota();
        caller.endConnect();
      }
    }
    return !caller.isConnecting();
  }

  Connect begin() {
    boolean admitted = false;
    try {
      // A connect with a timeout asks the server first, which may have room again by now.
      if (login.timeoutNanos() == Options.NO_TIMEOUT
          && quotas.hasWaiters(login.account())
          && mayQueue()) {
        quota = quotas.enter(login.account(), caller, arrived, null);
      }
      awaitTurn();
      admitted = true;
    } finally {
      if (!admitted) {
        call.close();
        leaveQuota();
      }
    }
    caller.beginConnect();
    return this;
  }

  /** Lets a driver that is called from this one take over, and reports if that happens. */
  Connect tentatively(Runnable whenWrapper) {
    this.whenWrapper = whenWrapper;
    TENTATIVE.set(this);
    return this;
  }

  private @Nullable Object end(@Nullable Object result, @Nullable Throwable thrown) {
    if (whenWrapper != null) {
      TENTATIVE.remove();
    }
    try {
      return settle(result, thrown);
    } finally {
      caller.endConnect();
      if (!followed) {
        call.close();
      }
      leaveQuota();
    }
  }

  private @Nullable Object settle(@Nullable Object result, @Nullable Throwable thrown) {
    Object connection = result;
    Throwable failure = thrown;
    while (again != null
        && failure instanceof SQLException error
        && isServerFull(error)
        && goBackInLine(error)) {
      awaitTurn();
      try {
        connection = again.call();
        failure = null;
      } catch (Exception | Error next) {
        failure = next;
      }
    }
    if (quota != null && !(failure instanceof SQLException last && isServerFull(last))) {
      quota.answered(connection != null);
    }
    if (failure != null) {
      call.fail();
      if (refusal != null) {
        throw new Refused(failure);
      }
    } else if (connection != null) {
      call.connected();
      call.progressed();
      Object closable = guard.traits.connectionIn(connection);
      if (closable != null) {
        guard.follow(closable, call);
        followed = true;
      }
    }
    return connection;
  }

  /** Returns false if the application is to have the server's refusal. */
  private boolean goBackInLine(SQLException error) {
    if (quota != null) {
      quota.refused(error);
    }
    if (!mayQueue() || guard.scope.clock().now() - arrived >= login.timeoutNanos()) {
      return false;
    }
    refusal = error;
    if (quota == null) {
      quota = quotas.enter(login.account(), caller, arrived, error);
    }
    call.close();
    call = guard.scope.begin(Kind.JDBC, login.database());
    call.arrivedAt(arrived);
    return true;
  }

  private void awaitTurn() {
    Conditions conditions = Conditions.DEFAULT.withTimeout(login.timeoutNanos());
    if (IN_MEMORY.matcher(login.database()).lookingAt()) {
      conditions = conditions.withSockets(() -> Integer.MAX_VALUE);
    }
    try {
      call.admit(quota == null ? conditions : conditions.withCap(quota.gate()));
    } catch (Rejection rejection) {
      SQLException cause = refusal != null || quota == null ? refusal : quota.lastRefusal();
      throw new Refused(
          cause == null
              ? new SQLTransientConnectionException(rejection.getMessage(), CANNOT_CONNECT)
              : new SQLTransientConnectionException(
                  rejection.getMessage(), cause.getSQLState(), cause.getErrorCode(), cause));
    } catch (InterruptedException e) {
      throw Interruptions.refuse(call.resource().name(), e);
    }
  }

  private void leaveQuota() {
    if (quota != null) {
      quotas.leave(login.account(), caller);
    }
  }

  /** Whether the connect may wait for room at the server, where it would have failed at once. */
  private boolean mayQueue() {
    Policy policy = call.resource().policy();
    return guard.scope.isEnforcing()
        && policy.limit() != Policy.UNLIMITED
        // One that is in line has been judged, and its thread is no longer making its first call.
        && (quota != null || policy.maxWaitNanos() != Policy.AUTO || call.mayOutwait());
  }

  /** A driver that has tried several hosts wraps the last one's error. */
  private boolean isServerFull(SQLException error) {
    Throwable cause = error;
    for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
      if (cause instanceof SQLException candidate && guard.traits.isServerFull(candidate)) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }
}
