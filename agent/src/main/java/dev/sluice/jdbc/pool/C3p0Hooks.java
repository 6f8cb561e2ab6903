package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Clock;
import dev.sluice.support.IdentityTable;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * c3p0: what the hooks do. A data source has a pool for each user, which the guard knows by its
 * store, the {@code BasicResourcePool}. A slot is a {@code PooledConnection}. The slot keeps its
 * handle alive, so no leak can be proven.
 */
final class C3p0Hooks implements PoolGuard.Traits {
  private static final Member.Field STORE = Member.field("rp");
  private static final Member.Field TIMEOUT = Member.field("checkoutTimeout");
  private static final Member.Field SIZE = Member.field("max");
  private static final Member.Field CLOSED = Member.field("broken");
  private static final Member.Field SLOT = Member.field("parentPooledConnection");
  private static final Member.Field SOURCE = Member.field("cpds");
  private static final Member.Field NAME = Member.field("parentDataSourceName");
  private static final Member.Field TOKEN = Member.field("parentDataSourceIdentityToken");

  private static final Member.Method LAST_FAILURE = Member.method("getLastAcquisitionFailure", 0);

  private static final String STORE_CLASS = "BasicResourcePool";
  private static final String UNNAMED = "c3p0";

  private record Identity(String name, @Nullable String url) {}

  private final IdentityTable<Identity> identities = new IdentityTable<>();
  private final IdentityTable<AtomicLong> gaveUpAt = new IdentityTable<>();
  private final Clock clock;

  final PoolGuard guard;

  C3p0Hooks(Resources resources) {
    clock = resources.clock();
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object pool, @Nullable Object[] arguments) throws Exception {
    Object store = STORE.get(pool);
    if ((Boolean) CLOSED.get(store)) {
      return null;
    }
    Borrow borrow = guard.borrow(store, Patience.ofMillis((Integer) TIMEOUT.get(pool)));
    if (borrow != null && borrow.hasWaited() && gaveUpWithin(store, borrow.waitedNanos)) {
      borrow.abandon();
      throw new Raise(cannotConnect(store));
    }
    return borrow;
  }

  /** When its attempts to connect run out, the pool fails all who wait, whatever their timeout. */
  Hook.@Nullable Exit giveUp(Object store) {
    gaveUpAt.getOrMake(store, AtomicLong::new).set(clock.now());
    guard.wakeAll(store);
    return null;
  }

  static void shortenTimeout(Borrow borrow, Object store, @Nullable Object[] arguments) {
    long timeout = (Long) requireNonNull(arguments[0]);
    // The method calls itself, with what it was given.
    if (borrow.isFrom(store) && timeout > 0 && borrow.isFirstTry()) {
      arguments[0] = borrow.remaining(timeout);
    }
  }

  Hook.Exit countWaiting(Object pool, @Nullable Object[] arguments) {
    return guard.countWaiting(STORE.get(pool), arguments);
  }

  private boolean gaveUpWithin(Object store, long nanos) {
    AtomicLong time = gaveUpAt.get(store);
    return time != null && clock.now() - time.get() <= nanos;
  }

  private static SQLException cannotConnect(Object store) throws Exception {
    String message = "Sluice: c3p0 has given up connecting to the database";
    Class<?> type = Kin.neighbour(store, STORE_CLASS, "CannotAcquireResourceException");
    Object cause =
        type.getConstructor(String.class, Throwable.class)
            .newInstance(message, LAST_FAILURE.call(store));
    return new SQLException(message, "08001", (Throwable) cause);
  }

  /** Ends the ticket of a slot that the pool has already dropped, and so will not refurbish. */
  Hook.@Nullable Exit checkIn(Object store, @Nullable Object[] arguments) {
    Ticket ticket = guard.ticket(requireNonNull(arguments[0]));
    if (ticket == null) {
      return null;
    }
    return (nothing, thrown) -> {
      if (thrown != null || ticket.holder() != null) {
        ticket.giveBack();
      }
      return nothing;
    };
  }

  /**
   * The slot is free only once one of c3p0's threads has refurbished it. A permit returned any
   * sooner would send the next borrower to wait, and perhaps time out, inside the pool.
   */
  Hook.@Nullable Exit refurbish(Object store, @Nullable Object[] arguments) {
    Ticket ticket = guard.ticket(requireNonNull(arguments[0]));
    if (ticket != null) {
      ticket.letGo();
    }
    return null;
  }

  /** A pool does not know its name. The default one is a token that differs from run to run. */
  void created(Object manager, @Nullable Object pool) {
    String name =
        NAME.find(manager) instanceof String own && !own.equals(TOKEN.find(manager))
            ? own
            : UNNAMED;
    identities.put(
        STORE.get(requireNonNull(pool)), new Identity(name, Urls.of(SOURCE.find(manager))));
  }

  @Nullable Slot slotOf(Object wrapper) {
    return guard.findSlot(SLOT.find(wrapper));
  }

  @Override
  public String name(Object pool) {
    Identity identity = identities.get(pool);
    return identity == null ? UNNAMED : identity.name;
  }

  @Override
  public @Nullable String url(Object pool) {
    Identity identity = identities.get(pool);
    return identity == null ? null : identity.url;
  }

  @Override
  public int size(Object pool) {
    return (Integer) SIZE.get(pool);
  }

  @Override
  public boolean keepsInterrupt(Object pool) {
    return false;
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) throws Exception {
    String message = rejection.getMessage();
    return new SQLException(message, Kin.exception(pool, STORE_CLASS, "TimeoutException", message));
  }

  @Override
  public void lent(Object pool, Object slot, Ticket ticket) {
    guard.lend(slot, ticket);
  }
}
