package dev.sluice.http.jdk;

import dev.sluice.library.Member;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;

/** Closes the keep-alive sockets of every client, which by default keeps any number of them. */
final class IdleSockets {
  private static final Duration PAST_EVERY_EXPIRY = Duration.ofDays(365_000);

  private static final Member.Field POOL = Member.field("connections");
  private static final Member.Field SELECTOR = Member.field("selmgr");
  private static final Member.Method WAKE = Member.method("wakeupSelector", 0);
  private static final Member.Method PURGE =
      Member.method("purgeExpiredConnectionsAndReturnNextDeadline", 1);
  private static final Member.Method DEADLINE_OF = Member.method("of", 1);

  private final IdentityTable<WeakReference<Object>> clients = new IdentityTable<>();

  /** Spares most calls a hash, which is slow for an object that is used as a lock. */
  private WeakReference<Object> latest = new WeakReference<>(null);

  void add(Object client) {
    if (!latest.refersTo(client)) {
      latest = clients.getOrMake(client, () -> new WeakReference<>(client));
    }
  }

  void close() {
    for (WeakReference<Object> known : clients.values()) {
      Object client = known.get();
      if (client != null) {
        try {
          close(client);
        } catch (Exception fault) {
          Faults.report(fault);
        }
      }
    }
  }

  private static void close(Object client) throws Exception {
    Object pool = POOL.get(client);
    Instant never = Instant.now().plus(PAST_EVERY_EXPIRY);
    // Later JDKs have a time type of their own.
    Class<?> time = PURGE.parameterType(pool, 0);
    PURGE.call(pool, time == Instant.class ? never : DEADLINE_OF.get(time, never));
    wakeSelector(client);
  }

  /** A closed channel keeps its descriptor until its selector next runs. */
  static void wakeSelector(Object client) throws Exception {
    WAKE.call(SELECTOR.get(client));
  }
}
