package dev.sluice.jdbc;

import dev.sluice.library.Raise;
import dev.sluice.resource.Ticket;
import java.sql.SQLException;

/** Reports an interrupted wait as JDBC code expects: an SQLException, with the flag set again. */
public final class Interruptions {
  private Interruptions() {}

  public static Raise raise(Ticket ticket, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new Raise(
        new SQLException(
            "Sluice: interrupted while waiting for " + ticket.resource().name(), cause));
  }
}
