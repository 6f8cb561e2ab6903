package dev.sluice.adapter.jdk;

import static dev.sluice.adapter.jdk.Internals.PACKAGE;

import dev.sluice.guard.Cap;
import dev.sluice.guard.Hidden;
import dev.sluice.guard.Origin;
import dev.sluice.guard.Sockets;
import dev.sluice.support.IdentityTable;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What calls have shown of one client's connections to one origin: where the client keeps them, and
 * how many HTTP/2 streams the server allows.
 */
final class Link {
  /** The streams of each HTTP/2 connection. Empty unless {@code jdk-http2} is guarded. */
  static final IdentityTable<Sockets> HTTP2_SOCKETS = new IdentityTable<>();

  /** By origin, so that they are forgotten with it; then by client. */
  private static final IdentityTable<IdentityTable<Link>> ALL = new IdentityTable<>();

  /** The client's keys hold addresses, which only a look-up of the name could reproduce. */
  private record Keys(Object http1, String http2) {}

  final String origin;
  private final WeakReference<Object> client;
  private final Sockets forHttp1 = this::idleSockets;
  private final Sockets forEither = new EitherVersion();
  private volatile @Nullable Keys keys;
  private volatile @Nullable Cap streams;

  private Link(String origin, Object client) {
    this.origin = origin;
    this.client = new WeakReference<>(client);
  }

  @Hidden(type = PACKAGE + "HttpConnection", method = "cacheKey")
  private static native Object http1KeyOf(Object connection);

  @Hidden(type = PACKAGE + "Http2Connection", method = "keyFor(*/HttpConnection;)*")
  private static native String http2KeyOf(Object connection);

  @Hidden(type = Internals.CLIENT, field = "client2")
  private static native Object http2PoolOf(Object client);

  @Hidden(type = PACKAGE + "Http2ClientImpl", field = "connections")
  private static native Map<String, Object> connectionsIn(Object http2Pool);

  static Link between(Object client, Origin origin) {
    IdentityTable<Link> byClient = ALL.getOrMake(origin.key(), IdentityTable::new);
    return byClient.getOrMake(client, () -> new Link(origin.name(), client));
  }

  static List<Link> all() {
    return ALL.values().stream().flatMap(byClient -> byClient.values().stream()).toList();
  }

  Sockets sockets(boolean mayUseHttp2) {
    return mayUseHttp2 ? forEither : forHttp1;
  }

  /** The cap that stands for the server's limit on streams, once that is known. */
  @Nullable Cap streams() {
    return streams;
  }

  void setStreams(int allowed) {
    int limit = Math.max(1, allowed);
    Cap cap = streams;
    (cap == null ? firstCap(limit) : cap).resize(limit);
  }

  boolean hasKeys() {
    return keys != null;
  }

  /** Notes where the client keeps connections like this one, which leads to the origin. */
  void learnKeys(Object connection) {
    keys = new Keys(http1KeyOf(connection), http2KeyOf(connection));
  }

  /** Adds to the names of origins, by client and then by their key in its HTTP/1.1 pool. */
  void addPoolKeyTo(IdentityHashMap<Object, Map<Object, String>> origins) {
    Object live = client.get();
    Keys known = keys;
    if (live != null && known != null) {
      origins.computeIfAbsent(live, absent -> new HashMap<>()).put(known.http1, origin);
    }
  }

  /** The client's HTTP/2 connection to the origin. */
  @Nullable Object http2Connection() {
    Object live = client.get();
    Keys known = keys;
    return live == null || known == null ? null : connectionsIn(http2PoolOf(live)).get(known.http2);
  }

  private synchronized Cap firstCap(int limit) {
    Cap cap = streams;
    if (cap == null) {
      cap = new Cap(limit);
      streams = cap;
    }
    return cap;
  }

  private int idleSockets() {
    Object live = client.get();
    Keys known = keys;
    return live == null || known == null ? 0 : IdleSockets.count(live, known.http1);
  }

  private final class EitherVersion implements Sockets {
    @Override
    public int spare() {
      Object connection = http2Connection();
      if (connection != null) {
        Sockets socket = HTTP2_SOCKETS.get(connection);
        return socket == null ? 0 : socket.spare();
      }
      Cap cap = streams;
      // A call to an origin that speaks HTTP/2 opens a socket, whatever HTTP/1.1 ones are idle.
      return cap == null || cap.limit() == Integer.MAX_VALUE ? idleSockets() : 0;
    }

    @Override
    public int callsPerSocket() {
      Object connection = http2Connection();
      Sockets socket = connection == null ? null : HTTP2_SOCKETS.get(connection);
      return socket == null ? 1 : socket.callsPerSocket();
    }
  }
}
