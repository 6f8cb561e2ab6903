package dev.sluice.guard.connect;

import dev.sluice.call.Admission;
import dev.sluice.call.Caller;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Refusal;
import dev.sluice.settings.Policy;
import dev.sluice.support.Background;
import dev.sluice.support.Clock;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/**
 * The line of one account's connects that a server has no room for. It lasts from a refusal until
 * its last connect has ended, so what it has learnt cannot grow stale.
 *
 * <p>Its gate counts the connections that have come through the line, and starts shut. While calls
 * wait, the limit grows by 1, 2, 4 and so on. A refusal cuts it to the other permits that are out,
 * and puts off the next growth, for longer each time. So a full server sees few attempts, and a
 * connection that closes hands its place straight to a waiter.
 */
final class Quota {
  private static final long FIRST_PAUSE = 25 * Clock.MILLISECOND;
  private static final long BETWEEN_GROWTHS = 100 * Clock.MILLISECOND;
  private static final long LONGEST_PAUSE = 500 * Clock.MILLISECOND;

  private final Clock clock;
  private final Gate gate = new Gate(0);

  // All guarded by this.
  private final Map<Caller, Long> arrivals = new HashMap<>();
  private SQLException lastRefusal;
  private long acceptedAt;
  private long pause = FIRST_PAUSE;
  private long growAt;
  private int growth = 1;

  /** The limit that the last refusal left. */
  private int known;

  /** Whether the limit has grown since the last refusal. */
  private boolean probing;

  Quota(Clock clock, SQLException refusal) {
    this.clock = clock;
    lastRefusal = refusal;
    acceptedAt = clock.now();
    growAt = acceptedAt + pause;
    gate.noteFailure();
  }

  Gate gate() {
    return gate;
  }

  synchronized SQLException lastRefusal() {
    return lastRefusal;
  }

  synchronized void enter(Caller caller, long arrived) {
    if (arrivals.isEmpty()) {
      tickLater();
    }
    arrivals.put(caller, arrived);
  }

  /** Returns whether that was the last connect. If so, none may enter again. */
  synchronized boolean leave(Caller caller) {
    arrivals.remove(caller);
    return arrivals.isEmpty();
  }

  /** The server refused a connect that still has its permit of the gate. */
  synchronized void refused(SQLException error) {
    int room = Math.max(0, Math.min(gate.limit(), gate.active() - 1));
    if (room < known) {
      pause = FIRST_PAUSE; // Often a session that has been closed, and has not quite ended.
    } else if (probing) {
      pause = Math.min(LONGEST_PAUSE, 2 * pause);
    }
    known = room;
    probing = false;
    growth = 1;
    growAt = clock.now() + pause;
    lastRefusal = error;
    gate.resize(room);
    gate.noteFailure();
  }

  /** A connect that came through the gate ended in any other way than a refusal. */
  synchronized void answered(boolean accepted) {
    long now = clock.now();
    if (accepted) {
      acceptedAt = now;
    }
    if (probing) {
      growAt = Math.min(growAt, now + BETWEEN_GROWTHS);
    }
  }

  private void tickLater() {
    var unused = Background.after(FIRST_PAUSE, this::tick);
  }

  private synchronized void tick() {
    if (arrivals.isEmpty()) {
      return;
    }
    tickLater();
    long now = clock.now();
    if (now - acceptedAt >= Patience.DEFAULT.nanos()) {
      failOverdue(now);
    }
    if (now >= growAt && gate.waiting() > 0) {
      int more = Math.min(growth, gate.waiting());
      growth = 2 * more;
      probing = true;
      growAt = now + LONGEST_PAUSE;
      gate.resize(gate.limit() + more);
    }
  }

  /** The gate cannot do this: to it, a connect that goes back in line has only just arrived. */
  private void failOverdue(long now) {
    arrivals.forEach(
        (caller, arrived) -> {
          Admission wait = now - arrived >= Patience.DEFAULT.nanos() ? caller.stuckOn() : null;
          if (wait != null
              && wait.gate() == gate
              && wait.resource().policy().maxWaitNanos() == Policy.AUTO) {
            wait.refuse(Refusal.OUTAGE);
          }
        });
  }
}
