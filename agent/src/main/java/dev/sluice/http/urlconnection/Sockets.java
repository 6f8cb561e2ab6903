package dev.sluice.http.urlconnection;

import dev.sluice.library.Member;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** The JDK's {@code sun.net.www.http.HttpClient} objects, each of which is one socket. */
final class Sockets {
  private static final Member.Field CACHE = Member.field("kac");
  private static final Member.Field CACHE_LOCK = Member.field("cacheLock");
  private static final Member.Field CACHED_SOCKET = Member.field("hc");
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

  /** Empties the keep-alive cache, which has no limit across origins. */
  void closeIdle() {
    Class<?> known = socketClass;
    if (known == null) {
      return;
    }
    Map<?, ?> cache = (Map<?, ?>) CACHE.get(known);
    List<Object> entries = new ArrayList<>();
    Lock lock = (Lock) CACHE_LOCK.get(cache);
    lock.lock();
    try {
      cache.values().forEach(ofOrigin -> entries.addAll((Collection<?>) ofOrigin));
      cache.clear();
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
}
