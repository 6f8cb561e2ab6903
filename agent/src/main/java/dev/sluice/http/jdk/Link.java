package dev.sluice.http.jdk;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.gate.Gate;
import dev.sluice.library.Member;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What calls have shown of one client's connections to one origin: where the client keeps them, and
 * how many HTTP/2 streams the server allows.
 */
final class Link {
  private static final Member.Method CONNECTION = Member.method("connection", 0);
  private static final Member.Method POOL_KEY = Member.method("cacheKey", 0);
  private static final Member.Method HTTP2_KEY = Member.overload("keyFor", "HttpConnection");
  private static final Member.Field HTTP2_POOL = Member.field("client2");
  private static final Member.Field CONNECTIONS = Member.field("connections");

  /** The client's keys hold addresses, which only a look-up of the name could reproduce. */
  private record Keys(Object http1, Object http2) {}

  private final String origin;
  private final WeakReference<Object> client;
  private final OpenSockets forHttp1 = this::idleSockets;
  private final OpenSockets forEither = new EitherVersion();
  private volatile @Nullable Keys keys;
  private volatile @Nullable Gate streams;

  Link(String origin, Object client) {
    this.origin = origin;
    this.client = new WeakReference<>(client);
  }

  String origin() {
    return origin;
  }

  OpenSockets sockets(boolean mayUseHttp2) {
    return mayUseHttp2 ? forEither : forHttp1;
  }

  /** The cap that stands for the server's limit on streams, once that is known. */
  @Nullable Gate streams() {
    return streams;
  }

  void setStreams(int allowed) {
    int limit = Math.max(1, allowed);
    Gate cap = streams;
    if (cap == null || cap.limit() != limit) {
      capOf(limit).resize(limit);
    }
  }

  boolean hasKeys() {
    return keys != null;
  }

  /** An exchange with the origin has its connection. */
  void learnKeys(Object protocolExchange) throws ClassNotFoundException {
    Object connection = CONNECTION.get(protocolExchange);
    Class<?> http2 =
        Class.forName(
            "jdk.internal.net.http.Http2Connection", false, connection.getClass().getClassLoader());
    keys = new Keys(POOL_KEY.get(connection), HTTP2_KEY.get(http2, connection));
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
    return live == null || known == null
        ? null
        : ((Map<?, ?>) CONNECTIONS.get(HTTP2_POOL.get(live))).get(known.http2);
  }

  private synchronized Gate capOf(int limit) {
    Gate cap = streams;
    if (cap == null) {
      cap = new Gate(limit);
      streams = cap;
    }
    return cap;
  }

  private int idleSockets() {
    Object live = client.get();
    Keys known = keys;
    return live == null || known == null ? 0 : IdleSockets.count(live, known.http1);
  }

  private final class EitherVersion implements OpenSockets {
    @Override
    public int spare() {
      Object connection = http2Connection();
      if (connection != null) {
        return Http2Socket.freeStreams(connection);
      }
      Gate cap = streams;
      // A call to an origin that speaks HTTP/2 opens a socket, whatever HTTP/1.1 ones are idle.
      return cap == null || cap.limit() == Integer.MAX_VALUE ? idleSockets() : 0;
    }

    @Override
    public int callsPerSocket() {
      Object connection = http2Connection();
      return connection == null ? 1 : Http2Socket.streamLimit(connection);
    }
  }
}
