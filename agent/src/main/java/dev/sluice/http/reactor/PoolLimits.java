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
  /**
   * One pool's terms.
   *
   * @param multiplexed whether a connection may carry many calls. How many is up to the server, so
   *     the cap then covers only the calls that wait in the pool's own queue.
   */
  record Limits(Terms terms, boolean multiplexed) {}

  private static final Limits UNPOOLED = new Limits(Terms.DEFAULT, false);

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
  private static final Member.Field PROTOCOLS = Member.field("protocols");

  /** By resource, so that they are forgotten with it; then by provider, and by channel hash. */
  private final IdentityTable<IdentityTable<Map<Object, Limits>>> known = new IdentityTable<>();

  Limits of(Resource origin, Object provider, Object config, String host, int port)
      throws ReflectiveOperationException {
    Object pools = POOLS.get(provider);
    pools = SHARED.isOf(pools) ? SHARED_POOLS.get(pools) : pools;
    if (!POOLED.isOf(pools)) {
      return UNPOOLED;
    }
    Copy copy = Copy.of(provider);
    Map<Object, Limits> byHash =
        known.getOrMake(origin, IdentityTable::new).getOrMake(pools, ConcurrentHashMap::new);
    Object hash = copy.channelHash(config);
    Limits limits = byHash.get(hash);
    if (limits != null) {
      return limits;
    }
    Object forHost = ((Map<?, ?>) BY_HOST.get(pools)).get(copy.address(host, port));
    Limits fresh = read(forHost != null ? forHost : DEFAULTS.get(pools), config);
    return byHash.computeIfAbsent(hash, absent -> fresh);
  }

  private static Limits read(Object settings, Object config) {
    Object[] protocols = (Object[]) PROTOCOLS.get(config);
    boolean multiplexed = protocols.length > 1 || !protocols[0].toString().equals("HTTP11");
    Object strategy = STRATEGY.find(settings);
    Object connections =
        strategy == null ? MAX_CONNECTIONS.get(settings) : STRATEGY_MAXIMUM.get(strategy);
    int cap = (Integer) (multiplexed ? MAX_PENDING.get(settings) : connections);
    Terms terms = Terms.of(Patience.ofMillis((Long) TIMEOUT.get(settings)));
    return new Limits(cap > 0 ? terms.withCap(new Gate(cap)) : terms, multiplexed);
  }
}
