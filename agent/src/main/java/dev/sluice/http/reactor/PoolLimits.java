package dev.sluice.http.reactor;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.library.Member;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Terms;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Supertype;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Turns the settings of a connection pool into the terms on which its calls wait. */
final class PoolLimits {
  /** Netty's own default. */
  private static final int CONNECT_MILLIS = 30_000;

  /** An application that configures a client for each call has a new hash each time. */
  private static final int BETWEEN_PRUNINGS = 64;

  private static final Supertype SHARED = new Supertype("TcpResources");
  private static final Supertype POOLED = new Supertype("PooledConnectionProvider");
  private static final Member.Method POOLS = Member.method("http1ConnectionProvider", 0);
  private static final Member.Field SHARED_POOLS = Member.field("defaultProvider");
  private static final Member.Field DEFAULTS = Member.field("defaultPoolFactory");
  private static final Member.Field BY_HOST = Member.field("poolFactoryPerRemoteHost");
  private static final Member.Field MAX_CONNECTIONS = Member.field("maxConnections");
  private static final Member.Field STRATEGY = Member.field("allocationStrategy");
  private static final Member.Method STRATEGY_MAXIMUM = Member.method("permitMaximum", 0);
  private static final Member.Field MAX_PENDING = Member.field("pendingAcquireMaxCount");
  private static final Member.Field TIMEOUT = Member.field("pendingAcquireTimeout");
  private static final Member.Field OPTIONS = Member.field("options");
  private static final Member.Field PROTOCOLS = Member.field("protocols");

  /** By resource, so that they are forgotten with it; then by provider, and by channel hash. */
  private final IdentityTable<IdentityTable<Map<Object, Pool>>> known = new IdentityTable<>();

  Pool of(Resource origin, Object provider, Object config, String host, int port)
      throws ReflectiveOperationException {
    Object pools = POOLS.get(provider);
    pools = SHARED.isOf(pools) ? SHARED_POOLS.get(pools) : pools;
    if (!POOLED.isOf(pools)) {
      return new Pool(origin.name(), Terms.DEFAULT.withConnectMillis(connectMillis(config)), false);
    }
    Copy copy = Copy.of(provider);
    Map<Object, Pool> byHash =
        known.getOrMake(origin, IdentityTable::new).getOrMake(pools, ConcurrentHashMap::new);
    Object hash = copy.channelHash(config);
    Pool pool = byHash.get(hash);
    if (pool != null) {
      return pool;
    }
    if (byHash.size() % BETWEEN_PRUNINGS == BETWEEN_PRUNINGS - 1) {
      byHash.values().removeIf(Pool::isUnused);
    }
    Object forHost = ((Map<?, ?>) BY_HOST.get(pools)).get(copy.address(host, port));
    Pool fresh = read(origin.name(), forHost != null ? forHost : DEFAULTS.get(pools), config);
    return byHash.computeIfAbsent(hash, absent -> fresh);
  }

  private static Pool read(String origin, Object settings, Object config) {
    Object[] protocols = (Object[]) PROTOCOLS.get(config);
    boolean multiplexed = protocols.length > 1 || !protocols[0].toString().equals("HTTP11");
    Object strategy = STRATEGY.find(settings);
    int connections =
        (Integer)
            (strategy == null ? MAX_CONNECTIONS.get(settings) : STRATEGY_MAXIMUM.get(strategy));
    int pending = (Integer) MAX_PENDING.get(settings);
    int cap = multiplexed ? pending : connections;
    Terms terms =
        Terms.of(Patience.ofMillis((Long) TIMEOUT.get(settings)))
            .withConnectMillis(connectMillis(config));
    if (cap > 0) {
      // Also where multiplexed: a call that opens a connection is not pending, but is in the cap.
      long bound = pending < 0 ? Long.MAX_VALUE : (long) connections + pending;
      terms = terms.withCap(new Gate(cap)).withLibraryBound(bound);
    }
    return new Pool(origin, terms, multiplexed);
  }

  private static int connectMillis(Object config) {
    for (Map.Entry<?, ?> option : ((Map<?, ?>) OPTIONS.get(config)).entrySet()) {
      if (option.getKey().toString().equals("CONNECT_TIMEOUT_MILLIS")
          && option.getValue() instanceof Integer millis) {
        return millis;
      }
    }
    return CONNECT_MILLIS;
  }
}
