package dev.sluice.guard.connect;

import dev.sluice.support.Clock;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What differs from one driver to the next. The defaults are what JDBC itself promises. */
public interface DriverTraits {
  /** What follows {@code jdbc:} in the driver's URLs; null where the driver is not known. */
  @Nullable String scheme();

  /**
   * Finds, in what a connect returned, the object on which the adapter will see the close. Null if
   * it will see none, and then the permit lasts only for the connect.
   */
  @Nullable Object connectionIn(Object result);

  /** What becomes of that object if the application drops it. */
  default Cleanup cleanup(Object connection, String database) {
    return Cleanup.UNKNOWN;
  }

  /** Whether the server refused only because it has too many connections. */
  default boolean isServerFull(SQLException error) {
    // PostgreSQL's SQLState, which the servers that speak its protocol share.
    return "53300".equals(error.getSQLState());
  }

  /** Whether an option in the URL beats one in the properties that come with it. */
  default boolean prefersUrl() {
    return false;
  }

  /** The shortest connect or login timeout that the application has set. */
  default long timeoutNanos(Options options) {
    // Drivers differ in the unit of the second. Seconds never cut a wait too short.
    return Math.min(
        options.loginTimeout(Clock.SECOND, Options.LOGIN_TIMEOUT),
        options.timeout(Clock.SECOND, Options.CONNECT_TIMEOUT));
  }
}
