package dev.sluice.http.apache;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import org.jspecify.annotations.Nullable;

/**
 * Finds a call's connect timeout. Most managers are not told it with the request for a lease, so it
 * is read from the context of the call that this thread is running.
 */
final class ConnectTimeouts {
  private static final Member.Method CONFIG = Member.method("getRequestConfig", 0);
  private static final Member.Method CONNECT_TIMEOUT = Member.method("getConnectTimeout", 0);
  private static final Member.Method CONNECTION_CONFIG =
      Member.method("resolveConnectionConfig", 1);
  private static final Member.Method MILLIS = Member.method("toMilliseconds", 0);

  private static final ThreadLocal<@Nullable Object> CONTEXT = new ThreadLocal<>();
  private static final Hook.Exit FORGET = Hook.Exit.always(() -> CONTEXT.set(null));

  private ConnectTimeouts() {}

  /** The hook for a method that asks for a lease, and takes the context as that argument. */
  static Hook.Around noteContext(int index) {
    return (self, arguments) -> {
      CONTEXT.set(arguments[index]);
      return FORGET;
    };
  }

  /** Zero or less where there is none, or the manager is used without a client. */
  static long millis(Object manager, Object route) throws Exception {
    Object context = CONTEXT.get();
    Object config = context == null ? null : CONFIG.call(context);
    Object timeout = config == null ? null : CONNECT_TIMEOUT.call(config);
    if (timeout instanceof Integer millis) {
      return millis;
    }
    // From 5.2, a request that has none takes its manager's.
    if (timeout == null && context != null && Original.isPooling(manager)) {
      timeout = CONNECT_TIMEOUT.call(CONNECTION_CONFIG.get(manager, route));
    }
    return timeout == null ? 0 : (Long) MILLIS.get(timeout);
  }
}
