package dev.sluice.http.apache;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import dev.sluice.guard.OriginName;
import dev.sluice.library.Member;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Policy;
import dev.sluice.support.Sweep;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One connection manager's leases, and gates that stand for its limits: one for each route in use,
 * then one for the total. Calls wait at these under Sluice's rule, so the manager always has room
 * for those that reach it, and its own lease timeout never fails a burst.
 *
 * <p>A route's gate is no wider than its origin's. Otherwise the calls that wait for a limited
 * origin would fill the total, and hold up every other route.
 */
final class Pool {
  private static final Member.Field POOL = Member.field("pool");
  private static final Member.Method MAX_PER_ROUTE = Member.method("getMaxPerRoute", 1);
  private static final Member.Method MAX_TOTAL = Member.method("getMaxTotal", 0);
  private static final Member.Method STATS = Member.method("getStats", 1);
  private static final Member.Method TOTAL_STATS = Member.method("getTotalStats", 0);
  private static final Member.Method TARGET = Member.method("getTargetHost", 0);
  private static final Member.Method SCHEME = Member.method("getSchemeName", 0);
  private static final Member.Method HOST = Member.method("getHostName", 0);
  private static final Member.Method PORT = Member.method("getPort", 0);

  private final WeakReference<Object> manager;
  private final Resources resources;
  private final Sweep<Pool> crowded;
  private final boolean capped;
  private final Gate total = new Gate(1);
  private final ConcurrentHashMap<Object, Route> routes = new ConcurrentHashMap<>();
  private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
  private volatile boolean shutDown;

  /** Kept only while it has leases, so that a crawler's routes are forgotten. */
  private record Route(Gate gate, Resource origin, int leases) {}

  Pool(Object manager, Resources resources, Sweep<Pool> crowded) {
    this.manager = new WeakReference<>(manager);
    this.resources = resources;
    this.crowded = crowded;
    capped = limitsLeases(manager);
    resources.owners().addInUse(manager, "Apache connection manager");
  }

  @Nullable Lease begin(
      Object live, Object route, @Nullable Object state, Terms asked, boolean blocking) {
    Terms terms =
        Original.isPooling(live)
            ? asked.withSockets(new IdleEntries(POOL.get(live), route, state))
            : asked;
    int size = capped ? (Integer) MAX_PER_ROUTE.get(live, route) : 0;
    int totalSize = capped ? totalSize(live) : 0;
    Ticket ticket = resources.ticket(Kind.HTTP, originOf(route));
    Resource origin = ticket.resource();
    Lease lease;
    if (capped && resources.isEnforcing() && origin.policy().limit() != Policy.UNLIMITED) {
      Route line = join(route, origin);
      resize(line, size, totalSize);
      if (line.leases > line.gate.limit() || leases.size() >= totalSize) {
        crowded.add(this);
      }
      // Those ahead of a holder may have the caps and be waiting for its permit of the origin.
      boolean passes =
          ticket.caller().holds() > 0
              && (blocking
                  ? Stats.leased(STATS.get(POOL.get(live), route)) < size
                      && Stats.leased(TOTAL_STATS.get(POOL.get(live))) < totalSize
                  : line.gate.active() < size && total.active() < totalSize);
      List<Permit> passed = passes ? List.of(line.gate.overdraw(), total.overdraw()) : List.of();
      terms = passes ? terms : terms.withCap(line.gate).withCap(total);
      lease = new Lease(this, route, true, ticket, terms, passed);
    } else {
      lease = new Lease(this, route, false, ticket, terms, List.of());
    }
    leases.add(lease);
    if (shutDown) {
      lease.abandon();
      return null;
    }
    return lease;
  }

  /** Calls that the manager has not seen yet: for one route, or given none, for all. */
  int waiting(@Nullable Object route) {
    return (int) leases.stream().filter(lease -> lease.isWaitingFor(route)).count();
  }

  /** Returns false if the lease had already been removed. */
  boolean remove(Lease lease, @Nullable Object route) {
    boolean first = leases.remove(lease);
    if (first && route != null) {
      routes.computeIfPresent(
          route,
          (key, line) ->
              line.leases == 1 ? null : new Route(line.gate, line.origin, line.leases - 1));
    }
    return first;
  }

  /** The manager's limits and the origins' may change while calls wait and none arrives. */
  void followLimits() {
    crowded.remove(this);
    Object live = liveManager();
    if (live != null && !leases.isEmpty()) {
      crowded.add(this);
      routes.forEach(
          (route, line) -> resize(line, (Integer) MAX_PER_ROUTE.get(live, route), totalSize(live)));
    }
  }

  /** The manager has closed every connection. */
  void shutDown() {
    shutDown = true;
    leases.forEach(Lease::shutDown);
  }

  boolean isShutDown() {
    return shutDown;
  }

  void closeIdle(Generation generation, Predicate<String> mayClose) {
    Object live = liveManager();
    if (live != null
        && !(Original.isPooling(live) && IdleEntries.close(POOL.get(live), generation, mayClose))) {
      generation.closeIdle(live);
    }
  }

  private @Nullable Object liveManager() {
    return shutDown ? null : manager.get();
  }

  private Route join(Object route, Resource origin) {
    return routes.compute(
        route,
        (key, line) ->
            line == null
                ? new Route(new Gate(1), origin, 1)
                : new Route(line.gate, origin, line.leases + 1));
  }

  private void resize(Route line, int size, int totalSize) {
    resize(line.gate, Math.max(1, Math.min(size, line.origin.gate().limit())));
    resize(total, totalSize);
  }

  private static void resize(Gate gate, int limit) {
    if (gate.limit() != limit) {
      gate.resize(limit);
    }
  }

  /** A lax pool has no total, and answers 0. */
  private static int totalSize(Object manager) {
    int size = (Integer) MAX_TOTAL.get(manager);
    return size > 0 ? size : Integer.MAX_VALUE;
  }

  /** A basic manager has no pool, and a multiplexing one limits connections but not leases. */
  private static boolean limitsLeases(Object manager) {
    return Original.isPooling(manager)
        && !POOL.get(manager).getClass().getName().endsWith(".H2SharingConnPool");
  }

  /** The target's, also where the route goes through a proxy. */
  static String originOf(Object route) {
    Object host = TARGET.get(route);
    return OriginName.of(
        (String) SCHEME.get(host), (String) HOST.get(host), (Integer) PORT.get(host));
  }
}
