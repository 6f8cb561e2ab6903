package dev.sluice.http.apache;

import dev.sluice.http.NewClients;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** HttpAsyncClient 4.1: where the hooks go. */
final class Async4 {
  static final String POOLING = "impl.nio.conn.PoolingNHttpClientConnectionManager";
  static final String FULL = "impl.nio.client.DefaultClientExchangeHandlerImpl";
  static final String MINIMAL = "impl.nio.client.MinimalClientExchangeHandlerImpl";
  static final String BUILDER = "impl.nio.client.HttpAsyncClientBuilder";
  static final String CLIENT = "impl.nio.client.CloseableHttpAsyncClientBase";

  private static final Member.Method CONNECTION = Member.method("getConnection", 0);

  private final Managers managers;
  private final Original original = new Original("requestConnection", 6);

  private Async4(Resources resources) {
    managers = new Managers(resources, Generation.FOUR);
  }

  static void plan(Plan plan, Resources resources) {
    Async4 hooks = new Async4(resources);
    plan.type(POOLING)
        .needs("pool", "getMaxPerRoute", "getMaxTotal", "closeIdleConnections")
        .around(hooks::request, "requestConnection(*JJ*FutureCallback;)*")
        .around(hooks.managers::countPending, "getStats(*HttpRoute;)*", "getTotalStats")
        .around(hooks.managers::release, "releaseConnection")
        .around(hooks.managers::shutDown, "shutdown");
    plan.type("impl.nio.client.AbstractClientExchangeHandler").needs("getConnection");
    for (String exchange : List.of(FULL, MINIMAL)) {
      plan.type(exchange).after(hooks::received, "responseReceived", "consumeContent");
    }

    NewClients clients = new NewClients(resources, "Apache HttpAsyncClient");
    // By default one selector connects, and one for each processor does the I/O.
    int selectors = 1 + Runtime.getRuntime().availableProcessors();
    plan.type(BUILDER).around((builder, none) -> clients.create(selectors, true), "build");
    plan.type(CLIENT).after((client, none) -> clients.closed(client), "close");
  }

  private Hook.@Nullable Exit request(Object manager, @Nullable Object[] arguments) {
    Object route = arguments[0];
    if (Original.isPassing(manager) || route == null) {
      return null;
    }
    TimeUnit unit = arguments[4] instanceof TimeUnit given ? given : TimeUnit.MILLISECONDS;
    long timeout = arguments[3] instanceof Long amount ? unit.toMillis(amount) : 0;
    long connect = arguments[2] instanceof Long amount ? unit.toMillis(amount) : 0;
    return AsyncRequest.start(
        managers,
        original,
        manager,
        arguments,
        route,
        arguments[1],
        Managers.terms(timeout, connect),
        TimeoutException::new);
  }

  private void received(Object exchange, @Nullable Object result) throws Exception {
    Lease lease = managers.leaseOf(CONNECTION.call(exchange));
    if (lease != null) {
      lease.progressed();
    }
  }
}
