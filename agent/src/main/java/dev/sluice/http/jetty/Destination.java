package dev.sluice.http.jetty;

import dev.sluice.descriptors.Account;
import dev.sluice.descriptors.OpenSockets;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.guard.OriginName;
import dev.sluice.library.Member;
import dev.sluice.resource.Terms;
import dev.sluice.support.Supertype;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Sluice keeps beside one of Jetty's destinations: one client's pool and queue for an origin.
 */
final class Destination implements OpenSockets {
  /** Keeps a multiplexed connection fed, even where the client may open only one. */
  private static final int LEAST_QUEUED = 16;

  private static final Supertype STANDARD_POOL = new Supertype("AbstractConnectionPool");
  private static final Supertype HTTP1_POOL = new Supertype("DuplexConnectionPool");
  private static final Supertype MULTIPLEXED = new Supertype("MaxMultiplexable");
  private static final Member.Method SCHEME = Member.method("getScheme", 0);
  private static final Member.Method HOST = Member.method("getHost", 0);
  private static final Member.Method PORT = Member.method("getPort", 0);
  private static final Member.Method CLIENT = Member.method("getHttpClient", 0);
  private static final Member.Method MAX_QUEUED =
      Member.method("getMaxRequestsQueuedPerDestination", 0);
  private static final Member.Method CONNECT_MILLIS = Member.method("getConnectTimeout", 0);
  private static final Member.Method MAX_CONNECTIONS = Member.method("getMaxConnectionCount", 0);
  private static final Member.Method IDLE = Member.method("getIdleConnectionCount", 0);
  private static final Member.Field POOL = Member.field("connectionPool");
  private static final Member.Field ENTRIES = Member.field("pool");
  private static final Member.Method EACH_ENTRY = Member.method("stream", 0);
  private static final Member.Method IS_TERMINATED = Member.method("isTerminated", 0);
  private static final Member.Method MAX_STREAMS = Member.method("getMaxMultiplex", 0);
  private static final Member.Method ACQUIRE = Member.method("acquire", 0);
  private static final Member.Method CONNECTION = Member.method("getPooled", 0);
  private static final Member.Method REMOVE = Member.overload("remove", "Connection");

  private final WeakReference<Object> jettys;
  private final String origin;
  private final Terms terms;
  private final boolean capsWholeCalls;
  private final Set<Exchange> waiting = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connected = new AtomicInteger();
  private volatile @Nullable Account account;

  Destination(Object destination) {
    jettys = new WeakReference<>(destination);
    String scheme = (String) SCHEME.get(destination);
    origin = OriginName.of(scheme, (String) HOST.get(destination), (Integer) PORT.get(destination));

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
            .withConnectMillis((Long) CONNECT_MILLIS.get(client))
            .withSockets(this);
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

  /** Calls that have a connection. Jetty does not say how many streams are in use. */
  AtomicInteger connected() {
    return connected;
  }

  /** Jetty takes a connection back only after its call has ended. */
  void released() {
    Account known = account;
    if (known != null) {
      known.socketFreed();
    }
  }

  void chargeTo(Account current) {
    if (account != current) {
      account = current;
    }
  }

  @Override
  public int spare() {
    Object pool = standardPool();
    if (pool == null) {
      return 0;
    }
    long streams = streamLimits(pool).asLongStream().sum();
    return streams == 0
        ? (Integer) IDLE.get(pool)
        : (int) Math.min(Integer.MAX_VALUE, streams - connected.get());
  }

  @Override
  public int callsPerSocket() {
    Object pool = standardPool();
    return pool == null ? 1 : streamLimits(pool).max().orElse(1);
  }

  /** Takes each connection as a request would, so that none is closed under a request. */
  void closeIdle(Predicate<String> mayClose) throws Exception {
    Object destination = jettys.get();
    Object pool = standardPool();
    if (destination == null || pool == null) {
      return;
    }
    Object entries = ENTRIES.find(pool);
    for (int idle = (Integer) IDLE.get(pool); entries != null && idle > 0; idle--) {
      if (!mayClose.test(origin)) {
        continue;
      }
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

  private @Nullable Object standardPool() {
    Object destination = jettys.get();
    Object pool = destination == null ? null : POOL.find(destination);
    return STANDARD_POOL.isOf(pool) ? pool : null;
  }

  /** One for each open connection that is multiplexed. */
  private static IntStream streamLimits(Object pool) {
    Object entries = HTTP1_POOL.isOf(pool) ? null : ENTRIES.find(pool);
    return entries == null
        ? IntStream.empty()
        : ((Stream<?>) EACH_ENTRY.get(entries))
            .mapToInt(Destination::streamLimit)
            .filter(limit -> limit > 1);
  }

  private static int streamLimit(Object entry) {
    try {
      Object connection = CONNECTION.call(entry);
      return connection != null
              && MULTIPLEXED.isOf(connection)
              && !(Boolean) IS_TERMINATED.get(entry)
          ? (Integer) MAX_STREAMS.get(connection)
          : 0;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
