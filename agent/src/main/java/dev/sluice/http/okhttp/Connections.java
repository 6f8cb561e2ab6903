package dev.sluice.http.okhttp;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.guard.OriginName;
import dev.sluice.library.Member;
import dev.sluice.support.Racy;
import java.io.IOException;
import java.net.Socket;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The connections in one of OkHttp's pools that a client could use for one origin. */
final class Connections implements OpenSockets {
  private static final Member.Field POOL = Member.field("connectionPool");
  private static final Member.Field CLIENT = Member.field("client");
  private static final Member.Field CONNECTIONS = Member.field("connections");
  private static final Member.Field CALLS = Member.field("calls");
  private static final Member.Field LIMIT = Member.field("allocationLimit");
  private static final Member.Field RETIRED = Member.field("noNewExchanges");
  private static final Member.Method RETIRE = Member.method("setNoNewExchanges", 1);
  private static final Member.Method SOCKET = Member.method("socket", 0);
  private static final Member.Method ROUTE = Member.method("route", 0);
  private static final Member.Method ADDRESS = Member.method("address", 0);
  private static final Member.Method URL = Member.method("url", 0);
  private static final Member.Method SCHEME = Member.method("scheme", 0);
  private static final Member.Method HOST = Member.method("host", 0);
  private static final Member.Method PORT = Member.method("port", 0);

  /** Clients that share a pool share a connection only if they agree on these. */
  private static final List<Member.Method> SETTINGS =
      getters(
          "dns", "proxy", "proxySelector", "proxyAuthenticator", "protocols", "connectionSpecs");

  private static final List<Member.Method> TLS_SETTINGS =
      getters("sslSocketFactory", "hostnameVerifier", "certificatePinner");

  private final Object pool;
  private final Object client;
  private final String origin;

  Connections(Object realCall, String origin) {
    pool = POOL.get(realCall);
    client = CLIENT.get(realCall);
    this.origin = origin;
  }

  static String originOf(Object requestOrAddress) {
    Object url = URL.get(requestOrAddress);
    return OriginName.of((String) SCHEME.get(url), (String) HOST.get(url), (Integer) PORT.get(url));
  }

  /** Older versions guard a connection with its pool's monitor, and newer ones with its own. */
  static void closeIdle(Object pool, Predicate<String> mayClose) {
    for (Object connection : all(pool)) {
      if (calls(connection) > 0 || !mayClose.test(originOf(addressOf(connection)))) {
        continue;
      }
      boolean taken;
      synchronized (pool) {
        synchronized (connection) {
          taken = calls(connection) == 0;
          if (taken) {
            RETIRE.run(connection, true);
            ((Collection<?>) CONNECTIONS.get(pool)).remove(connection);
          }
        }
      }
      try {
        if (taken) {
          ((Socket) SOCKET.get(connection)).close();
        }
      } catch (IOException closedAllTheSame) {
        // OkHttp too closes quietly.
      }
    }
  }

  @Override
  public int spare() {
    long spare = 0;
    for (Object connection : all(pool)) {
      int free = (Integer) LIMIT.get(connection) - calls(connection);
      spare += free > 0 && isUsable(connection) ? free : 0;
    }
    return (int) Math.min(spare, Integer.MAX_VALUE);
  }

  @Override
  public int callsPerSocket() {
    for (Object connection : all(pool)) {
      int limit = (Integer) LIMIT.get(connection);
      if (limit > 1 && isUsable(connection)) {
        return limit;
      }
    }
    return 1;
  }

  /** Many an application derives a client for each call, and they all draw on the same sockets. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Connections those
        && pool == those.pool
        && origin.equals(those.origin)
        && (client == those.client || agreesWith(those.client));
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(pool) ^ origin.hashCode();
  }

  private boolean isUsable(Object connection) {
    Object address = addressOf(connection);
    return !(Boolean) RETIRED.get(connection)
        && originOf(address).equals(origin)
        && agreesWith(address);
  }

  /** A client and an address name their settings alike. */
  private boolean agreesWith(Object other) {
    return SETTINGS.stream().allMatch(setting -> isSame(setting, other))
        && (!origin.startsWith("https:")
            || TLS_SETTINGS.stream().allMatch(setting -> isSame(setting, other)));
  }

  private boolean isSame(Member.Method setting, Object other) {
    try {
      return Objects.equals(setting.call(client), setting.call(other));
    } catch (Exception cleartextOnly) {
      return false;
    }
  }

  private static List<Object> all(Object pool) {
    return Racy.copy((Collection<?>) CONNECTIONS.get(pool));
  }

  private static int calls(Object connection) {
    return ((Collection<?>) CALLS.get(connection)).size();
  }

  private static Object addressOf(Object connection) {
    return ADDRESS.get(ROUTE.get(connection));
  }

  private static List<Member.Method> getters(String... names) {
    return Stream.of(names).map(name -> Member.method(name, 0)).toList();
  }
}
