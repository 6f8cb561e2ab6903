package dev.sluice.adapter.reactor;

import dev.sluice.guard.Cap;
import dev.sluice.guard.Hidden;
import dev.sluice.guard.Origin;
import dev.sluice.guard.Terms;
import dev.sluice.support.IdentityTable;
import io.netty.channel.ChannelOption;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClientConfig;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.PooledConnectionProvider;
import reactor.netty.tcp.TcpResources;
import reactor.netty.transport.AddressUtils;
import reactor.netty.transport.TransportConfig;

/** Turns the settings of a connection pool into the terms on which its calls wait. */
final class PoolLimits {
  private static final String SETTINGS =
      "reactor.netty.resources.PooledConnectionProvider$PoolFactory";

  /** Netty's own default. */
  private static final int CONNECT_MILLIS = 30_000;

  /** An application that configures a client for each call has a new hash each time. */
  private static final int BETWEEN_PRUNINGS = 64;

  /** By origin, so that they are forgotten with it; then by provider, and by channel hash. */
  private static final IdentityTable<IdentityTable<Map<Integer, Pool>>> KNOWN =
      new IdentityTable<>();

  private PoolLimits() {}

  @Hidden(type = ReactorNetty.CLIENT + "HttpConnectionProvider", method = "http1ConnectionProvider")
  private static native ConnectionProvider poolsOf(Object provider);

  @Hidden(field = "defaultProvider")
  private static native ConnectionProvider sharedPools(TcpResources resources);

  @Hidden(field = "defaultPoolFactory")
  private static native Object defaultsOf(PooledConnectionProvider<?> pools);

  @Hidden(field = "poolFactoryPerRemoteHost")
  private static native Map<SocketAddress, Object> settingsByHost(
      PooledConnectionProvider<?> pools);

  @Hidden(type = SETTINGS, field = "allocationStrategy")
  private static native ConnectionProvider.@Nullable AllocationStrategy<?> strategyOf(
      Object settings);

  @Hidden(type = SETTINGS, field = "maxConnections")
  private static native int maxConnections(Object settings);

  @Hidden(type = SETTINGS, field = "pendingAcquireMaxCount")
  private static native int maxPending(Object settings);

  @Hidden(type = SETTINGS, field = "pendingAcquireTimeout")
  private static native long pendingMillis(Object settings);

  static Pool of(Origin origin, Object provider, TransportConfig config, String host, int port) {
    ConnectionProvider given = poolsOf(provider);
    given = given instanceof TcpResources shared ? sharedPools(shared) : given;
    if (!(given instanceof PooledConnectionProvider<?> pools)) {
      return new Pool(origin.name(), Terms.NEVER_QUEUES.withConnectMillis(connectMillis(config)));
    }
    Map<Integer, Pool> byHash =
        KNOWN.getOrMake(origin.key(), IdentityTable::new).getOrMake(pools, ConcurrentHashMap::new);
    int hash = config.channelHash(); // Clients share an origin's pool only if this is equal.
    Pool pool = byHash.get(hash);
    if (pool != null) {
      return pool;
    }
    if (byHash.size() % BETWEEN_PRUNINGS == BETWEEN_PRUNINGS - 1) {
      byHash.values().removeIf(Pool::isUnused);
    }
    Object forHost = settingsByHost(pools).get(AddressUtils.createUnresolved(host, port));
    Pool fresh = read(origin.name(), forHost != null ? forHost : defaultsOf(pools), config);
    return byHash.computeIfAbsent(hash, absent -> fresh);
  }

  private static Pool read(String origin, Object settings, TransportConfig config) {
    HttpProtocol[] protocols = ((HttpClientConfig) config).protocols();
    boolean multiplexed = protocols.length > 1 || protocols[0] != HttpProtocol.HTTP11;
    ConnectionProvider.AllocationStrategy<?> strategy = strategyOf(settings);
    int connections = strategy == null ? maxConnections(settings) : strategy.permitMaximum();
    int pending = maxPending(settings);
    int cap = multiplexed ? pending : connections;
    Terms terms =
        Terms.queueingFor(pendingMillis(settings)).withConnectMillis(connectMillis(config));
    if (cap <= 0) {
      return new Pool(origin, terms, null, multiplexed);
    }
    // Also where multiplexed: a call that opens a connection is not pending, but is in the cap.
    long bound = pending < 0 ? Long.MAX_VALUE : (long) connections + pending;
    terms = terms.withLibraryBound((int) Math.min(bound, Integer.MAX_VALUE));
    return new Pool(origin, terms, new Cap(cap), multiplexed);
  }

  private static int connectMillis(TransportConfig config) {
    return config.options().get(ChannelOption.CONNECT_TIMEOUT_MILLIS) instanceof Integer millis
        ? millis
        : CONNECT_MILLIS;
  }
}
