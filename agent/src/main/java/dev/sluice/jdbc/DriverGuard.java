package dev.sluice.jdbc;

import dev.sluice.library.Hook;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.support.IdentityTable;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A ticket for each unpooled connection, from connect to close. */
final class DriverGuard {
  /** What differs from one driver to the next. */
  interface Traits {
    /** Whether the server refused only because it has too many connections. */
    boolean isServerFull(SQLException error);

    /** Calls {@link #follow} if the connection's close will be seen, and says whether it did. */
    boolean opened(Object connection, Ticket ticket);
  }

  /** Selects {@link java.sql.Driver#connect}, whatever class it is declared to return. */
  static final String CONNECT = "connect(Ljava/lang/String;Ljava/util/Properties;)*";

  private final Resources resources;
  private final Traits traits;
  private final IdentityTable<Ticket> tickets = new IdentityTable<>();
  private final Quotas quotas;

  DriverGuard(Resources resources, Traits traits) {
    this.resources = resources;
    this.traits = traits;
    quotas = new Quotas(resources.clock());
  }

  /**
   * Waits for a permit, for a method that opens a connection and {@link Connect#isOwn}.
   *
   * @param again calls that method once more, with the same arguments
   */
  Connect connect(Login login, Callable<@Nullable Object> again) {
    return new Connect(resources, traits, quotas, login, again).begin();
  }

  /** The ticket lasts until the connection is closed or collected. */
  void follow(Object connection, Ticket ticket, Recovery recovery) {
    Ticket earlier = tickets.remove(connection);
    if (earlier != null) {
      earlier.close(); // The driver has handed out the same object again.
    }
    tickets.put(connection, ticket);
    ticket.watch(connection, recovery);
  }

  /**
   * For a method that closes a connection, which may be one that took no permit. The ticket is
   * detached now, as a pool may lend the same object again before the method ends.
   */
  Hook.@Nullable Exit close(Object connection, @Nullable Object[] arguments) {
    Ticket ticket = detach(connection);
    return ticket == null ? null : Hook.Exit.always(ticket::giveBack);
  }

  /** A driver closes a broken connection itself, and code that asks first never calls close(). */
  void askedIfClosed(Object connection, @Nullable Object answer) {
    Ticket ticket = Boolean.TRUE.equals(answer) ? detach(connection) : null;
    if (ticket != null) {
      ticket.close();
    }
  }

  @Nullable Ticket detach(Object connection) {
    return tickets.remove(connection);
  }

  boolean isFollowed(Object connection) {
    return tickets.get(connection) != null;
  }
}
