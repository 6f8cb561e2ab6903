package dev.sluice.jdbc;

import dev.sluice.library.Hook;
import dev.sluice.library.Raise;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.support.IdentityTable;
import java.sql.SQLTransientConnectionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A ticket for each unpooled connection, from connect to close. */
final class DriverGuard {
  /** "The client could not establish the connection". */
  private static final String CANNOT_CONNECT = "08001";

  private final Resources resources;
  private final Function<Object, @Nullable Recovery> recoveryOf;
  private final IdentityTable<Ticket> tickets = new IdentityTable<>();

  /** Where {@code recoveryOf} gives null, the connection is one that cannot be followed. */
  DriverGuard(Resources resources, Function<Object, @Nullable Recovery> recoveryOf) {
    this.resources = resources;
    this.recoveryOf = recoveryOf;
  }

  /** For a method that opens a connection. Only the outermost on a thread takes a permit. */
  Hook.@Nullable Exit connect(String url, int defaultPort) {
    Caller caller = Caller.current();
    if (caller.isConnecting()) {
      return null;
    }
    Ticket ticket = resources.ticket(Kind.JDBC, DatabaseName.of(url, defaultPort));
    admit(ticket);
    caller.beginConnect();
    return (connection, thrown) -> {
      caller.endConnect();
      if (connection == null) {
        ticket.fail();
      } else {
        track(connection, ticket);
      }
      return connection;
    };
  }

  /** For a method that closes a connection, which may be one that took no permit. */
  Hook.@Nullable Exit close(Object connection, @Nullable Object[] arguments) {
    Ticket ticket = tickets.remove(connection);
    return ticket == null ? null : Hook.Exit.always(ticket::giveBack);
  }

  private static void admit(Ticket ticket) {
    try {
      ticket.admit(Terms.DEFAULT);
    } catch (Rejection rejection) {
      throw new Raise(new SQLTransientConnectionException(rejection.getMessage(), CANNOT_CONNECT));
    } catch (InterruptedException e) {
      throw Interruptions.raise(ticket, e);
    }
  }

  private void track(Object connection, Ticket ticket) {
    boolean tracked = false;
    try {
      ticket.connected();
      Recovery recovery = recoveryOf.apply(connection);
      if (recovery != null) {
        tickets.put(connection, ticket);
        ticket.watch(connection, recovery);
        tracked = true;
      }
    } finally {
      if (!tracked) {
        ticket.succeed();
      }
    }
  }
}
