package dev.sluice.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.gate.Patience;
import dev.sluice.gate.Refusal;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Policy;
import dev.sluice.support.Background;
import dev.sluice.support.Clock;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What one server's "too many connections" has taught us.
 *
 * <p>Each refusal lowers the limit to the other permits that are out, so a burst's refusals count
 * it down to what the server took, and the refused connect waits in line for one of those to close.
 * Where that cannot help, because none is open or the connect has been through that already, it
 * keeps its permit and tries again after a pause. Until the server answers otherwise, all connects
 * then take turns, a pause apart, so the server sees few attempts however many calls arrive.
 *
 * <p>It is the value of a weak table, and so is handed its resource with each call.
 */
final class ServerLimit {
  /** PostgreSQL's SQLState, which the servers that speak its protocol share. */
  static final String TOO_MANY_CONNECTIONS = "53300";

  static final long NEVER = -1;

  private static final long FIRST_PAUSE = 25 * Clock.MILLISECOND;
  private static final long LONGEST_PAUSE = Clock.SECOND;
  private static final long QUIET_BEFORE_GROWTH = 3 * Clock.SECOND;

  private final Clock clock;

  // All guarded by this.
  private int ceiling = Policy.UNLIMITED;
  private long growth;
  private long pause;
  private long nextTry;
  private long acceptedAt = NEVER;
  private long refusedAt;
  private @Nullable SQLException lastRefusal;

  ServerLimit(Resources resources) {
    clock = resources.clock();
  }

  /**
   * Closes the ticket if its connect should go back in line.
   *
   * @param earlier what this returned for the same connect's last refusal, or {@link #NEVER}
   * @return the time of this refusal
   */
  synchronized long refused(Ticket ticket, SQLException error, long earlier) {
    Resource resource = ticket.resource();
    if (ceiling == Policy.UNLIMITED) {
      growLater(resource);
    }
    int others = resource.gate().active() - 1;
    ceiling = Math.max(1, Math.min(ceiling, others));
    resource.setServerCeiling(ceiling);
    resource.gate().noteFailure();
    lastRefusal = error;
    refusedAt = clock.now();
    growth = 1;
    if (others == 0 || acceptedAt < earlier) {
      pause = Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * pause));
      nextTry = refusedAt + pause;
    } else {
      ticket.close();
    }
    return refusedAt;
  }

  /** A connect ended in any other way than a refusal. */
  synchronized void answered(boolean accepted) {
    pause = 0;
    if (accepted) {
      acceptedAt = clock.now();
    }
  }

  /** Waits until a connect that has its permit may go to the server. */
  void awaitTurn(Resource resource, long arrived) throws Rejection, InterruptedException {
    while (!takeTurn()) {
      long maxWait = resource.policy().maxWaitNanos();
      boolean auto = maxWait == Policy.AUTO;
      long deadline = auto ? outageAt(arrived) : Clock.after(arrived, maxWait);
      long now = clock.now();
      if (now >= deadline) {
        throw resource.reject(auto ? Refusal.OUTAGE : Refusal.TIMEOUT, now - arrived);
      }
      NANOSECONDS.sleep(Math.min(FIRST_PAUSE, deadline - now));
    }
  }

  /** The server's error, for as long as it holds the limit down. */
  synchronized @Nullable SQLException lastRefusal() {
    return lastRefusal;
  }

  private synchronized boolean takeTurn() {
    long now = clock.now();
    if (pause > 0 && now < nextTry) {
      return false;
    }
    nextTry = now + pause;
    return true;
  }

  private synchronized long outageAt(long arrived) {
    return Math.max(arrived, acceptedAt) + Patience.DEFAULT.nanos();
  }

  private void growLater(Resource resource) {
    var unused = Background.after(Clock.SECOND, () -> grow(resource));
  }

  /** Starts with one permit, so that a server which is still full refuses only one connect. */
  private synchronized void grow(Resource resource) {
    if (clock.now() - refusedAt >= QUIET_BEFORE_GROWTH) {
      long raised = ceiling + growth;
      growth *= 2;
      ceiling = raised < resource.localLimit() ? (int) raised : Policy.UNLIMITED;
      resource.setServerCeiling(ceiling);
    }
    if (ceiling == Policy.UNLIMITED) {
      pause = 0;
      lastRefusal = null;
    } else {
      growLater(resource);
    }
  }
}
