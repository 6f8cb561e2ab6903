package dev.sluice.http.reactor;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** Reactor Netty's {@code HttpClient}: where the hooks go. */
public final class ReactorNetty implements Library {
  static final String PROVIDER = "netty.http.client.HttpConnectionProvider";
  static final String SHADED_POOL = "netty.internal.shaded.reactor.pool.";

  private static final String OPERATIONS = "netty.http.client.HttpClientOperations";
  private static final String POOLS = "netty.resources.DefaultPooledConnectionProvider";
  private static final String HTTP2_POOLS = "netty.http.client.Http2ConnectionProvider";
  private static final String HTTP1_POOL = SHADED_POOL + "SimpleDequePool";
  private static final String HTTP2_POOL = "netty.http.client.Http2Pool";

  @Override
  public String id() {
    return "reactor-netty";
  }

  @Override
  public String root() {
    return "reactor.";
  }

  @Override
  public List<String> classes() {
    return List.of(PROVIDER, OPERATIONS, POOLS, HTTP2_POOLS, HTTP1_POOL, HTTP2_POOL);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    ReactorHooks hooks = new ReactorHooks(resources);
    IdleChannels idle = new IdleChannels();
    resources.evictors().add(mayClose -> idle.close(pool -> hooks.mayCloseIn(pool, mayClose)));

    plan.type(PROVIDER).needs("http1ConnectionProvider").around(hooks::acquire, "acquire");
    plan.type(OPERATIONS).needs("started").around(hooks::receive, "onInboundNext");
    plan.type("netty.http.client.HttpClientConnect$HttpClientHandler")
        .needs("toURI", "websocketClientSpec");
    plan.type("netty.http.client.HttpClientConnect$HttpObserver").needs("sink");
    plan.type("netty.ReactorNetty$CompositeConnectionObserver").needs("observers");
    plan.type("netty.http.client.UriEndpoint").needs("scheme", "host", "port");
    plan.type("netty.http.client.HttpClientConfig").needs("protocols");
    plan.type("netty.transport.TransportConfig").needs("channelHash", "metricsRecorder", "options");
    plan.type("netty.transport.AddressUtils").needs("createUnresolved");
    plan.type("netty.Metrics").needs("currentObservation", "updateContext");
    plan.type("netty.internal.util.Metrics").needs("isMicrometerAvailable");
    plan.type("netty.tcp.TcpResources").needs("defaultProvider");
    plan.type("netty.resources.PooledConnectionProvider")
        .needs("defaultPoolFactory", "poolFactoryPerRemoteHost");
    plan.type("netty.resources.PooledConnectionProvider$PoolFactory")
        .needs(
            "maxConnections",
            "allocationStrategy",
            "pendingAcquireMaxCount",
            "pendingAcquireTimeout");
    plan.type(SHADED_POOL + "PoolAcquireTimeoutException").needs("<init>(Ljava/time/Duration;)V");
    plan.type(SHADED_POOL + "PoolAcquirePendingLimitException").needs("<init>(I)V");
    plan.optionalType("core.publisher.Mono"); // So that a shaded copy's frames are a library's.

    plan.type(HTTP2_POOLS).around(hooks::reachPool, "createDisposableAcquire");
    plan.type(POOLS)
        .around(hooks::reachPool, "createDisposableAcquire")
        .after((pools, none) -> resources.owners().add(pools, "Reactor Netty pool"), "<init>");
    plan.type(HTTP1_POOL)
        .needs("WIP", "drainLoop", "idleResources", "decrementIdle")
        .before(hooks::countPending, "pendingAcquireSize")
        .after(idle::add, "<init>");
    plan.type(SHADED_POOL + "AbstractPool").needs("destroyPoolable", "poolConfig");
    plan.type(SHADED_POOL + "AbstractPool$AbstractPooledRef").needs("markDestroy");
    plan.type(HTTP2_POOL)
        .needs("WIP", "drainLoop", "connections", "IDLE_SIZE", "poolConfig")
        .before(hooks::countPending, "pendingAcquireSize")
        .after(idle::add, "<init>");
    plan.type(HTTP2_POOL + "$Slot")
        .needs("concurrency", "maxConcurrentStreams", "connection", "invalidate");
  }
}
