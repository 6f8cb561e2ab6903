package dev.sluice.http.jdk;

import dev.sluice.library.Member;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Racy;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Counts and closes the HTTP/1.1 keep-alive sockets of every client, which by default keeps any
 * number of them. The pool's maps are read without its lock, and changed only by its own methods.
 */
final class IdleSockets {
  private static final Member.Field POOL = Member.field("connections");
  private static final Member.Field PLAIN = Member.field("plainPool");
  private static final Member.Field SECURE = Member.field("sslPool");
  private static final Member.Field DESTINATION = Member.field("destination");
  private static final Member.Field PROXY = Member.field("proxy");
  private static final Member.Field SELECTOR = Member.field("selmgr");
  private static final Member.Method TAKE = Member.method("getConnection", 3);
  private static final Member.Method CLOSE = Member.method("close", 0);
  private static final Member.Method WAKE = Member.method("wakeupSelector", 0);

  private final IdentityTable<WeakReference<Object>> clients = new IdentityTable<>();

  /** Spares most calls a hash, which is slow for an object that is used as a lock. */
  private WeakReference<Object> latest = new WeakReference<>(null);

  void add(Object client) {
    if (!latest.refersTo(client)) {
      latest = clients.getOrMake(client, () -> new WeakReference<>(client));
    }
  }

  static int count(Object client, Object key) {
    Object pool = POOL.get(client);
    return size(PLAIN.get(pool), key) + size(SECURE.get(pool), key);
  }

  void close(List<Link> links, Predicate<String> mayClose) {
    IdentityHashMap<Object, Map<Object, String>> origins = new IdentityHashMap<>();
    links.forEach(link -> link.addPoolKeyTo(origins));
    for (WeakReference<Object> known : clients.values()) {
      Object client = known.get();
      if (client != null) {
        Map<Object, String> byKey = origins.getOrDefault(client, Map.of());
        Predicate<Object> goes = key -> !byKey.containsKey(key) || mayClose.test(byKey.get(key));
        try {
          Object pool = POOL.get(client);
          if (close(pool, false, goes) + close(pool, true, goes) > 0) {
            wakeSelector(client);
          }
        } catch (Exception fault) {
          Faults.report(fault);
        }
      }
    }
  }

  /** Takes each socket as a request would, so that none is closed under a request. */
  private static int close(Object pool, boolean secure, Predicate<Object> mayClose)
      throws Exception {
    Map<?, ?> byKey = (Map<?, ?>) (secure ? SECURE : PLAIN).get(pool);
    int closed = 0;
    for (Object key : Racy.copy(byKey.keySet())) {
      for (int idle = size(byKey, key); idle > 0; idle--) {
        Object socket =
            mayClose.test(key)
                ? TAKE.call(pool, secure, DESTINATION.find(key), PROXY.find(key))
                : null;
        if (socket != null) {
          CLOSE.call(socket);
          closed++;
        }
      }
    }
    return closed;
  }

  private static int size(Object byKey, Object key) {
    return ((Map<?, ?>) byKey).get(key) instanceof Collection<?> idle ? idle.size() : 0;
  }

  /** A closed channel keeps its descriptor until its selector next runs. */
  static void wakeSelector(Object client) throws Exception {
    WAKE.call(SELECTOR.get(client));
  }
}
