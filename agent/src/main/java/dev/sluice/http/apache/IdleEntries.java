package dev.sluice.http.apache;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.library.Member;
import dev.sluice.support.Racy;
import dev.sluice.support.Supertype;
import java.util.Collection;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The idle connections of a pooling manager that a lease for one route and state could have. */
record IdleEntries(Object pool, Object route, @Nullable Object state) implements OpenSockets {
  /** Their statistics take the pool's lock, so their lists are read without it. */
  private static final Supertype LOCKING = new Supertype("CPool", "StrictConnPool");

  private static final Supertype LAX = new Supertype("LaxConnPool");
  private static final Member.Field BY_ROUTE = Member.field("routeToPool");
  private static final Member.Field AVAILABLE = Member.field("available");
  private static final Member.Field STATE = Member.field("state");
  private static final Member.Method STATS = Member.method("getStats", 1);
  private static final Member.Method FOR_EACH_IDLE = Member.method("enumAvailable", 1);
  private static final Member.Method ROUTE = Member.method("getRoute", 0);

  /** Returns false, having closed none, for a pool that cannot list them. */
  static boolean close(Object pool, Generation generation, Predicate<String> mayClose) {
    if (!LOCKING.isOf(pool) && !LAX.isOf(pool)) {
      return false;
    }
    FOR_EACH_IDLE.run(
        pool,
        Tap.on(
            FOR_EACH_IDLE.parameterType(pool, 0),
            null,
            (method, entry) -> {
              if (entry != null && mayClose.test(Pool.originOf(ROUTE.get(entry)))) {
                generation.closeEntry(entry);
              }
            }));
    return true;
  }

  /** A connection that has a state, such as a TLS principal, serves only leases for that state. */
  @Override
  public int spare() {
    if (!LOCKING.isOf(pool)) {
      return LAX.isOf(pool) ? Stats.available(STATS.get(pool, route)) : 0;
    }
    Object ofRoute = ((Map<?, ?>) BY_ROUTE.get(pool)).get(route);
    int spare = 0;
    if (ofRoute != null) {
      for (Object entry : Racy.copy((Collection<?>) AVAILABLE.get(ofRoute))) {
        Object its = STATE.find(entry);
        spare += its == null || its.equals(state) ? 1 : 0;
      }
    }
    return spare;
  }
}
