package dev.sluice.http.urlconnection;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.http.Origin;
import dev.sluice.http.Racy;
import dev.sluice.library.Member;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Supertype;
import java.lang.ref.WeakReference;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The JDK's {@code sun.net.www.http.HttpClient} objects, each of which is one socket. */
final class Sockets {
  private static final Member.Field CACHE = Member.field("kac");
  private static final Member.Field CACHE_LOCK = Member.field("cacheLock");
  private static final Member.Field CACHED_SOCKET = Member.field("hc");
  private static final Member.Field PROTOCOL = Member.field("protocol");
  private static final Member.Field HOST = Member.field("host");
  private static final Member.Field PORT = Member.field("port");
  private static final Member.Field FACTORY_IN_KEY = Member.field("obj");
  private static final Supertype SECURE = new Supertype("AbstractDelegateHttpsURLConnection");
  private static final Member.Method SOCKET_FACTORY = Member.method("getSSLSocketFactory", 0);
  private static final Member.Method CLOSE = Member.method("closeServer", 0);

  /** Weakly, because an exchange points at its socket. */
  private final IdentityTable<WeakReference<Exchange>> users = new IdentityTable<>();

  private volatile @Nullable Class<?> socketClass;

  @Nullable Exchange user(Object socket) {
    if (socketClass == null) {
      socketClass = socket.getClass();
    }
    WeakReference<Exchange> user = users.get(socket);
    return user == null ? null : user.get();
  }

  /** Notes that an exchange has left one socket for another; either may be none. */
  void move(Exchange exchange, @Nullable Object from, @Nullable Object to) {
    WeakReference<Exchange> user = from == null ? null : users.get(from);
    if (from != null && user != null && user.refersTo(exchange)) {
      users.remove(from, user);
    }
    if (to != null) {
      users.put(to, new WeakReference<>(exchange));
    }
  }

  static void close(Object socket) throws Exception {
    CLOSE.call(socket);
  }

  /** The cached sockets that a connection could use. */
  OpenSockets openFor(HttpURLConnection connection) {
    URL url = connection.getURL();
    Object factory = SECURE.isOf(connection) ? SOCKET_FACTORY.get(connection) : null;
    return new Cached(this, new Key(url.getProtocol(), url.getHost(), url.getPort(), factory));
  }

  /** The keep-alive cache has no limit across origins. */
  void closeIdle(Predicate<String> mayClose) {
    Map<?, ?> cache = cache();
    if (cache == null) {
      return;
    }
    List<Object> entries = new ArrayList<>();
    Lock lock = (Lock) CACHE_LOCK.get(cache);
    lock.lock();
    try {
      cache.forEach(
          (key, ofOrigin) -> {
            String origin = Key.of(key).origin();
            ((Collection<?>) ofOrigin)
                .removeIf(entry -> mayClose.test(origin) && entries.add(entry));
          });
      cache.values().removeIf(ofOrigin -> ((Collection<?>) ofOrigin).isEmpty());
    } finally {
      lock.unlock();
    }
    for (Object entry : entries) {
      try {
        close(CACHED_SOCKET.get(entry));
      } catch (Exception fault) {
        Faults.report(fault);
      }
    }
  }

  private @Nullable Map<?, ?> cache() {
    Class<?> known = socketClass;
    return known == null ? null : (Map<?, ?>) CACHE.get(known);
  }

  /** The parts of a key of the cache. The port is as the URL gives it. */
  private record Key(String protocol, String host, int port, @Nullable Object socketFactory) {
    static Key of(Object real) {
      return new Key(
          (String) PROTOCOL.get(real),
          (String) HOST.get(real),
          (Integer) PORT.get(real),
          FACTORY_IN_KEY.find(real));
    }

    String origin() {
      return Origin.of(protocol, host, port);
    }
  }

  private record Cached(Sockets sockets, Key key) implements OpenSockets {
    @Override
    public int spare() {
      Map<?, ?> cache = sockets.cache();
      if (cache != null) {
        for (Object real : Racy.copy(cache.keySet())) {
          if (key.host.equals(HOST.get(real)) && key.equals(Key.of(real))) {
            return cache.get(real) instanceof Collection<?> idle ? idle.size() : 0;
          }
        }
      }
      return 0;
    }
  }
}
