package dev.sluice.http.apache;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Sweep;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The connection managers of one of the four clients, and the leases that are out. */
final class Managers {
  private final Resources resources;
  private final Generation generation;
  private final IdentityTable<Pool> pools = new IdentityTable<>();
  private final IdentityTable<Lease> byConnection = new IdentityTable<>();
  private final Sweep<Pool> crowded = new Sweep<>(Pool::followLimits);

  Managers(Resources resources, Generation generation) {
    this.resources = resources;
    this.generation = generation;
    resources.evictors().add(this::closeIdle);
  }

  Generation generation() {
    return generation;
  }

  /** Zero or less stands for no timeout. */
  static Terms terms(long leaseMillis, long connectMillis) {
    return Terms.of(Patience.ofMillis(leaseMillis)).withConnectMillis(connectMillis);
  }

  /** Starts a lease, which must be ended. There is none once the manager has been shut down. */
  @Nullable Lease begin(
      Object manager, Object route, @Nullable Object state, Terms terms, boolean blocking) {
    return pools
        .getOrMake(manager, () -> new Pool(manager, resources, crowded))
        .begin(manager, route, state, terms, blocking);
  }

  /** The manager has granted the lease. */
  void granted(Lease lease, Object connection) {
    byConnection.put(connection, lease);
    if (generation.isOpen(connection)) {
      lease.ticket().connected();
    }
  }

  @Nullable Lease leaseOf(@Nullable Object connection) {
    return connection == null ? null : byConnection.get(connection);
  }

  /** For a manager's blocking {@code connect}. */
  Hook.@Nullable Exit connect(Object manager, @Nullable Object[] arguments) {
    Lease lease = leaseOf(arguments[0]);
    if (lease == null) {
      return null;
    }
    return (result, thrown) -> {
      if (thrown == null) {
        lease.ticket().connected();
      }
      return result;
    };
  }

  /** The permit returns only once the pool has room for the next call. */
  Hook.@Nullable Exit release(Object manager, @Nullable Object[] arguments) {
    Object connection = arguments[0];
    Lease lease = connection == null ? null : byConnection.remove(connection);
    if (connection == null || lease == null) {
      return null;
    }
    boolean worked = lease.wasAnswered() || generation.isOpen(connection);
    return Hook.Exit.always(worked ? lease::succeed : lease::fail);
  }

  /** Adds the calls that wait here to a manager's statistics: those of a route, or of all. */
  Hook.@Nullable Exit countPending(Object manager, @Nullable Object[] arguments) {
    Pool pool = pools.get(manager);
    int here = pool == null ? 0 : pool.waiting(arguments.length == 0 ? null : arguments[0]);
    return here == 0 ? null : (stats, thrown) -> stats == null ? null : Stats.plus(stats, here);
  }

  Hook.@Nullable Exit shutDown(Object manager, @Nullable Object[] arguments) {
    resources.owners().remove(manager);
    Pool pool = pools.get(manager);
    return pool == null ? null : Hook.Exit.always(pool::shutDown);
  }

  private void closeIdle(Predicate<String> mayClose) {
    for (Pool pool : pools.values()) {
      Faults.contain(() -> pool.closeIdle(generation, mayClose));
    }
  }
}
