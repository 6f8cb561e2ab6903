package dev.sluice.adapter.apache5;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import net.bytebuddy.asm.Advice;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Finds a call's connect timeout. A manager is not told it with the request for a lease, so it is
 * read from the context of the call that this thread is running.
 */
final class ConnectTimeouts {
  private static final ThreadLocal<@Nullable HttpClientContext> CONTEXT = new ThreadLocal<>();

  private ConnectTimeouts() {}

  @Hidden(method = "resolveConnectionConfig", optional = true)
  private static native @Nullable Object classicConfig(
      PoolingHttpClientConnectionManager manager, HttpRoute route);

  @Hidden(method = "resolveConnectionConfig", optional = true)
  private static native @Nullable Object asyncConfig(
      PoolingAsyncClientConnectionManager manager, HttpRoute route);

  @Hidden(
      type = "org.apache.hc.client5.http.config.ConnectionConfig",
      method = "getConnectTimeout",
      optional = true)
  private static native @Nullable Timeout timeoutOf(Object connectionConfig);

  /** Zero or less where there is none, or the manager is used without a client. */
  @SuppressWarnings("deprecation") // A request's own timeout still comes first.
  static long millis(Object manager, HttpRoute route) {
    HttpClientContext context = CONTEXT.get();
    if (context == null) {
      return 0;
    }
    RequestConfig config = context.getRequestConfig();
    Timeout timeout = config == null ? null : config.getConnectTimeout();
    timeout = timeout == null ? managersTimeout(manager, route) : timeout;
    return timeout == null ? 0 : timeout.toMilliseconds();
  }

  /** From 5.2, a request that has none takes its manager's. */
  private static @Nullable Timeout managersTimeout(Object manager, HttpRoute route) {
    Object config = null;
    if (manager instanceof PoolingHttpClientConnectionManager classic) {
      config = classicConfig(classic, route);
    } else if (manager instanceof PoolingAsyncClientConnectionManager async) {
      config = asyncConfig(async, route);
    }
    return config == null ? null : timeoutOf(config);
  }

  @Hook(
      library = "apache5",
      type = "client5.http.impl.classic.InternalExecRuntime",
      method = "acquireEndpoint")
  @Hook(
      library = "apache5-async",
      type = "client5.http.impl.async.InternalHttpAsyncExecRuntime",
      method = "acquireEndpoint")
  static final class NoteContext {
    @Advice.OnMethodEnter(inline = false)
    static void enter(@Advice.Argument(3) @Nullable HttpClientContext context) {
      CONTEXT.set(context);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit() {
      CONTEXT.set(null);
    }
  }
}
