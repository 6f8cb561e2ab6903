package dev.sluice.guard.connect;

import dev.sluice.guard.Refused;
import java.sql.SQLException;

/** Reports an interrupted wait as JDBC code expects: an SQLException, with the flag set again. */
public final class Interruptions {
  private Interruptions() {}

  /** Returns what advice is to throw. */
  public static Refused refuse(String resourceName, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new Refused(
        new SQLException("Sluice: interrupted while waiting for " + resourceName, cause));
  }
}
