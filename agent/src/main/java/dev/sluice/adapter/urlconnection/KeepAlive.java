package dev.sluice.adapter.urlconnection;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.OriginName;
import dev.sluice.guard.Sockets;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Racy;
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

/** The JDK's sockets, each a {@code sun.net.www.http.HttpClient}, and its cache of idle ones. */
final class KeepAlive {
  private static final String SOCKET = "sun.net.www.http.HttpClient";
  private static final String KEY = "sun.net.www.http.KeepAliveKey";
  private static final String SECURE =
      "sun.net.www.protocol.https.AbstractDelegateHttpsURLConnection";

  /** Weakly, because an exchange points at its socket. */
  private static final IdentityTable<WeakReference<Exchange>> USERS = new IdentityTable<>();

  private KeepAlive() {}

  @Hidden(type = SOCKET, method = "closeServer")
  static native void close(Object socket);

  @Hidden(type = SOCKET, field = "kac")
  private static native Map<Object, Collection<Object>> cache();

  @Hidden(type = "sun.net.www.http.KeepAliveCache", field = "cacheLock")
  private static native Lock lockOf(Map<?, ?> cache);

  @Hidden(type = "sun.net.www.http.KeepAliveEntry", field = "hc")
  private static native Object socketOf(Object entry);

  @Hidden(type = KEY, field = "protocol")
  private static native String protocolOf(Object key);

  @Hidden(type = KEY, field = "host")
  private static native String hostOf(Object key);

  @Hidden(type = KEY, field = "port")
  private static native int portOf(Object key);

  @Hidden(type = KEY, field = "obj")
  private static native @Nullable Object factoryIn(Object key);

  @Hidden(type = SECURE)
  private static native Class<?> secureConnection();

  @Hidden(type = SECURE, method = "getSSLSocketFactory")
  private static native Object factoryOf(HttpURLConnection connection);

  static @Nullable Exchange user(Object socket) {
    WeakReference<Exchange> user = USERS.get(socket);
    return user == null ? null : user.get();
  }

  /** Notes that an exchange has left one socket for another; either may be none. */
  static void move(Exchange exchange, @Nullable Object from, @Nullable Object to) {
    WeakReference<Exchange> user = from == null ? null : USERS.get(from);
    if (from != null && user != null && user.refersTo(exchange)) {
      USERS.remove(from, user);
    }
    if (to != null) {
      USERS.put(to, new WeakReference<>(exchange));
    }
  }

  /** The cached sockets that a connection could use. */
  static Sockets openFor(HttpURLConnection connection) {
    URL url = connection.getURL();
    Object factory = secureConnection().isInstance(connection) ? factoryOf(connection) : null;
    return new Key(url.getProtocol(), url.getHost(), url.getPort(), factory);
  }

  /** The cache has no limit across origins. */
  static void closeIdle(Predicate<String> mayClose) {
    Map<Object, Collection<Object>> cache = cache();
    List<Object> entries = new ArrayList<>();
    Lock lock = lockOf(cache);
    lock.lock();
    try {
      cache.forEach(
          (key, ofOrigin) -> {
            String origin = OriginName.of(protocolOf(key), hostOf(key), portOf(key));
            ofOrigin.removeIf(entry -> mayClose.test(origin) && entries.add(entry));
          });
      cache.values().removeIf(Collection::isEmpty);
    } finally {
      lock.unlock();
    }
    entries.forEach(entry -> Faults.contain(() -> close(socketOf(entry))));
  }

  /** The parts of a key of the cache. The port is as the URL gives it. */
  private record Key(String protocol, String host, int port, @Nullable Object socketFactory)
      implements Sockets {
    @Override
    public int spare() {
      for (Object key : Racy.copy(cache().keySet())) {
        if (host.equals(hostOf(key))
            && equals(new Key(protocolOf(key), host, portOf(key), factoryIn(key)))) {
          Collection<Object> idle = cache().get(key);
          return idle == null ? 0 : idle.size();
        }
      }
      return 0;
    }
  }
}
