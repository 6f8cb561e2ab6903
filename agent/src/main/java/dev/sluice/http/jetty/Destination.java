package dev.sluice.http.jetty;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.http.Origin;
import dev.sluice.library.Member;
import dev.sluice.resource.Terms;
import dev.sluice.support.Supertype;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What Sluice keeps beside one of Jetty's destinations: one client's pool and queue for an origin.
 */
final class Destination {
  /** Keeps a multiplexed connection fed, even where the client may open only one. */
  private static final int LEAST_QUEUED = 16;

  private static final Supertype STANDARD_POOL = new Supertype("AbstractConnectionPool");
  private static final Supertype HTTP1_POOL = new Supertype("DuplexConnectionPool");
  private static final Member.Method SCHEME = Member.method("getScheme", 0);
  private static final Member.Method HOST = Member.method("getHost", 0);
  private static final Member.Method PORT = Member.method("getPort", 0);
  private static final Member.Method CLIENT = Member.method("getHttpClient", 0);
  private static final Member.Method MAX_QUEUED =
      Member.method("getMaxRequestsQueuedPerDestination", 0);
  private static final Member.Method CONNECT_MILLIS = Member.method("getConnectTimeout", 0);
  private static final Member.Method POOL = Member.method("getConnectionPool", 0);
  private static final Member.Method MAX_CONNECTIONS = Member.method("getMaxConnectionCount", 0);
  private static final Member.Method IDLE = Member.method("getIdleConnectionCount", 0);
  private static final Member.Field ENTRIES = Member.field("pool");
  private static final Member.Method ACQUIRE = Member.method("acquire", 0);
  private static final Member.Method CONNECTION = Member.method("getPooled", 0);
  private static final Member.Method REMOVE = Member.overload("remove", "Connection");

  private final WeakReference<Object> jettys;
  private final String origin;
  private final Terms terms;
  private final boolean capsWholeCalls;
  private final Set<Exchange> waiting = ConcurrentHashMap.newKeySet();

  Destination(Object destination) {
    jettys = new WeakReference<>(destination);
    String scheme = (String) SCHEME.get(destination);
    origin = Origin.of(scheme, (String) HOST.get(destination), (Integer) PORT.get(destination));

    Object pool = POOL.get(destination);
    Object client = CLIENT.get(destination);
    int queued = (Integer) MAX_QUEUED.get(client);
    int connections = STANDARD_POOL.isOf(pool) ? (Integer) MAX_CONNECTIONS.get(pool) : 0;
    // Every request passes through the queue, even one that a free connection takes at once.
    capsWholeCalls = HTTP1_POOL.isOf(pool) && connections > 0 && connections <= queued;
    int cap = capsWholeCalls ? connections : Math.min(queued, Math.max(connections, LEAST_QUEUED));
    // Only the request's own timeout bounds a wait in Jetty's queue.
    terms =
        Terms.of(Patience.ENDLESS)
            .withCap(new Gate(Math.max(1, cap)))
            .withLibraryBound(capsWholeCalls ? (long) connections + queued : queued)
            .withConnectMillis((Long) CONNECT_MILLIS.get(client));
  }

  String origin() {
    return origin;
  }

  Terms terms() {
    return terms;
  }

  /** If not, the cap covers only the calls in Jetty's queue, which have no connection yet. */
  boolean capsWholeCalls() {
    return capsWholeCalls;
  }

  /** Calls that Jetty would have in its queue by now. */
  Set<Exchange> waiting() {
    return waiting;
  }

  /** Takes each connection as a request would, so that none is closed under a request. */
  void closeIdle() throws Exception {
    Object destination = jettys.get();
    Object pool = destination == null ? null : POOL.call(destination);
    if (destination == null || pool == null || !STANDARD_POOL.isOf(pool)) {
      return;
    }
    Object entries = ENTRIES.find(pool);
    for (int idle = (Integer) IDLE.get(pool); entries != null && idle > 0; idle--) {
      Object entry = ACQUIRE.call(entries);
      if (entry == null) {
        return;
      }
      Object connection = CONNECTION.get(entry);
      // A multiplexed connection that is in use stays open, and its last request closes it.
      if ((Boolean) REMOVE.get(destination, connection)) {
        ((AutoCloseable) connection).close();
      }
    }
  }
}
