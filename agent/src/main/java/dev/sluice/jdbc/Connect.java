package dev.sluice.jdbc;

import dev.sluice.library.Hook;
import dev.sluice.library.Raise;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Policy;
import dev.sluice.support.IdentityTable;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One connect, from its wait for a permit to its outcome, through any refusals of a full server.
 */
final class Connect implements Hook.Exit {
  /** "The client could not establish the connection". */
  private static final String CANNOT_CONNECT = "08001";

  private static final int DEEPEST_CAUSE = 8;

  /** The thread's connect through a driver that may turn out to wrap another. */
  private static final ThreadLocal<@Nullable Connect> TENTATIVE = new ThreadLocal<>();

  private final Resources resources;
  private final DriverGuard.Traits traits;
  private final IdentityTable<ServerLimit> servers;
  private final String name;
  private final Callable<@Nullable Object> again;
  private final Caller caller = Caller.current();
  private final long arrived;
  private Ticket ticket;
  private @Nullable SQLException refusal;
  private @Nullable Runnable whenWrapper;
  private boolean takenOver;
  private boolean followed;

  Connect(
      Resources resources,
      DriverGuard.Traits traits,
      IdentityTable<ServerLimit> servers,
      String name,
      Callable<@Nullable Object> again) {
    this.resources = resources;
    this.traits = traits;
    this.servers = servers;
    this.name = name;
    this.again = again;
    ticket = resources.ticket(Kind.JDBC, name);
    arrived = ticket.since();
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
      boolean wrapped = !DatabaseName.scheme(outer.name).equals(DatabaseName.scheme(url));
      if (wrapped && outer.whenWrapper != null) {
        outer.whenWrapper.run();
      }
      if (wrapped || known) {
        TENTATIVE.remove();
        outer.takenOver = true;
        outer.ticket.close();
        caller.endConnect();
      }
    }
    return !caller.isConnecting();
  }

  Connect begin() {
    awaitTurn();
    caller.beginConnect();
    return this;
  }

  /** Lets a driver that is called from this one take over, and reports if that happens. */
  Connect tentatively(Runnable whenWrapper) {
    this.whenWrapper = whenWrapper;
    TENTATIVE.set(this);
    return this;
  }

  @Override
  public @Nullable Object exit(@Nullable Object result, @Nullable Throwable thrown) {
    if (takenOver) {
      return result;
    }
    if (whenWrapper != null) {
      TENTATIVE.remove();
    }
    try {
      return settle(result, thrown);
    } finally {
      caller.endConnect();
      if (!followed) {
        ticket.close();
      }
    }
  }

  private @Nullable Object settle(@Nullable Object result, @Nullable Throwable thrown) {
    Object connection = result;
    Throwable failure = thrown;
    long refusedAt = ServerLimit.NEVER;
    while (failure instanceof SQLException error && isServerFull(error) && mayQueue()) {
      refusal = error;
      ServerLimit server = servers.getOrMake(ticket.resource(), () -> new ServerLimit(resources));
      refusedAt = server.refused(ticket, error, refusedAt);
      if (ticket.isClosed()) {
        ticket = resources.ticket(Kind.JDBC, name);
        ticket.arrivedAt(arrived);
      }
      awaitTurn();
      try {
        connection = again.call();
        failure = null;
      } catch (Exception | Error next) {
        failure = next;
      }
    }
    ServerLimit server = servers.get(ticket.resource());
    if (server != null) {
      server.answered(connection != null);
    }
    if (failure != null) {
      ticket.fail();
      if (refusal != null) {
        throw new Raise(failure);
      }
    } else if (connection != null) {
      ticket.connected();
      ticket.progressed();
      followed = traits.opened(connection, ticket);
    }
    return connection;
  }

  /** Where this throws, the ticket is closed. */
  private void awaitTurn() {
    Resource resource = ticket.resource();
    try {
      if (!ticket.isOpen()) {
        ticket.admit(Terms.DEFAULT);
      }
      ServerLimit server = servers.get(resource);
      if (server != null && mayQueue()) {
        server.awaitTurn(resource, arrived);
      }
    } catch (Rejection rejection) {
      ticket.close();
      ServerLimit server = servers.get(resource);
      Throwable cause = refusal != null || server == null ? refusal : server.lastRefusal();
      throw new Raise(
          new SQLTransientConnectionException(rejection.getMessage(), CANNOT_CONNECT, cause));
    } catch (InterruptedException e) {
      ticket.close();
      throw Interruptions.raise(ticket, e);
    } catch (RuntimeException | Error fault) {
      ticket.close();
      throw fault;
    }
  }

  private boolean mayQueue() {
    return resources.isEnforcing() && ticket.resource().policy().limit() != Policy.UNLIMITED;
  }

  /** A driver that has tried several hosts wraps the last one's error. */
  private boolean isServerFull(SQLException error) {
    Throwable cause = error;
    for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
      if (cause instanceof SQLException candidate && traits.isServerFull(candidate)) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }
}
