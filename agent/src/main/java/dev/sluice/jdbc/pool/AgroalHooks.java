package dev.sluice.jdbc.pool;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Agroal: what the hooks do. A slot is a {@code ConnectionHandler}. */
final class AgroalHooks implements PoolGuard.Traits {
  private static final Member.Field SETTINGS = Member.field("configuration");
  private static final Member.Field FACTORY = Member.field("connectionFactory");
  private static final Member.Field SOURCE = Member.field("dataSource");
  private static final Member.Field XA_SOURCE = Member.field("xaDataSource");
  private static final Member.Field LISTENERS = Member.field("listeners");
  private static final Member.Field ALL_SLOTS = Member.field("allConnections");
  private static final Member.Field SLOT = Member.field("handler");
  private static final Member.Field TRACKED = Member.field("trackedStatements");
  private static final Member.Field CONNECTION = Member.field("connection");
  private static final Member.Field STATEMENT = Member.field("statement");
  private static final Member.Field STATE = Member.field("state");
  private static final Member.Field ENLISTED = Member.field("enlisted");
  private static final Member.Field TO_RESET = Member.field("dirtyAttributes");
  private static final Member.Method URL = Member.method("jdbcUrl", 0);
  private static final Member.Method SIZE = Member.method("maxSize", 0);
  private static final Member.Method TIMEOUT = Member.method("acquisitionTimeout", 0);
  private static final Member.Method BEFORE_BLOCK = Member.method("beforePoolBlock", 1);
  private static final Member.Method FLUSH = Member.method("setFlushOnly", 0);
  private static final Member.Method RETURN = Member.method("transactionEnd", 0);

  private static final ThreadLocal<@Nullable Arrival> ARRIVAL = new ThreadLocal<>();

  final PoolGuard guard;

  AgroalHooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  /** A borrow begins. It waits later, so that the pool's listeners and timer see the wait. */
  Hook.Exit borrow(Object pool) {
    Arrival arrival = new Arrival(pool, ARRIVAL.get());
    ARRIVAL.set(arrival);
    return arrival;
  }

  /**
   * For the pool's last check before it takes a slot. A borrow that shares its transaction's slot
   * never comes this far, and needs no permit.
   */
  @SuppressWarnings("ReferenceEquality")
  Hook.@Nullable Exit needsSlot(Object pool) {
    Arrival arrival = ARRIVAL.get();
    if (arrival == null || arrival.pool != pool || arrival.borrow != null) {
      return null;
    }
    return (nothing, thrown) -> {
      if (thrown == null) {
        arrival.borrow = admit(pool);
      }
      return nothing;
    };
  }

  /** For the getter by which the pool reads its timeout, at each borrow that may block. */
  @SuppressWarnings("ReferenceEquality")
  Hook.@Nullable Exit shortenTimeout(Object settings) {
    Borrow borrow = guard.delays.current();
    if (borrow == null || SETTINGS.get(borrow.pool) != settings) {
      return null;
    }
    return (own, thrown) ->
        own instanceof Duration timeout && timeout.toMillis() > 0
            ? Duration.ofMillis(borrow.remaining(timeout.toMillis()))
            : own;
  }

  private @Nullable Borrow admit(Object pool) throws Exception {
    Duration timeout = (Duration) TIMEOUT.get(SETTINGS.get(pool));
    if (guard.isFull(pool)) {
      announceBlock(pool, timeout.isZero() ? Long.MAX_VALUE : timeout.toNanos());
    }
    if (timeout.isZero()) {
      return guard.borrow(pool, Patience.ENDLESS);
    }
    return timeout.toMillis() > 0
        ? guard.borrow(pool, Patience.ofMillis(timeout.toMillis()))
        : guard.borrowOrFail(pool);
  }

  /** Later versions tell listeners that a borrower is about to block, and a listener may object. */
  private static void announceBlock(Object pool, long timeoutNanos) throws Exception {
    Object[] listeners = (Object[]) LISTENERS.get(pool);
    if (!BEFORE_BLOCK.isIn(listeners.getClass().getComponentType())) {
      return;
    }
    for (Object listener : listeners) {
      try {
        BEFORE_BLOCK.call(listener, timeoutNanos);
      } catch (RuntimeException objection) {
        throw new Raise(objection);
      }
    }
  }

  @Nullable Slot slotOf(Object wrapper) {
    if (wrapper instanceof Connection) {
      return guard.findSlot(SLOT.find(wrapper));
    }
    Object next = (wrapper instanceof Statement ? CONNECTION : STATEMENT).find(wrapper);
    return next == null ? null : slotOf(next);
  }

  @Override
  public String name(Object pool) {
    return "agroal";
  }

  @Override
  public @Nullable String url(Object pool) throws Exception {
    Object factory = FACTORY.get(pool);
    Object source = SOURCE.find(factory);
    String url = Urls.of(source != null ? source : XA_SOURCE.find(factory));
    return url != null ? url : Urls.of(URL.call(SETTINGS.get(factory)));
  }

  @Override
  public int size(Object pool) {
    return Math.max((Integer) SIZE.get(SETTINGS.get(pool)), ((List<?>) ALL_SLOTS.get(pool)).size());
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) {
    return new SQLException(rejection.getMessage());
  }

  @Override
  public void lent(Object pool, Object handle, Ticket ticket) {
    Object slot = SLOT.get(handle);
    Slot claimed = guard.lend(slot, ticket);
    // Untracked statements are the driver's own, and do not keep the handle alive.
    if (!(Boolean) ENLISTED.get(slot) && TRACKED.find(handle) != null) {
      ticket.watch(handle, new Flush(claimed, slot));
    }
  }

  /** One call of a borrowing method. A listener may make another inside it. */
  private static final class Arrival implements Hook.Exit {
    final Object pool;
    final @Nullable Arrival outer;
    @Nullable Borrow borrow;

    Arrival(Object pool, @Nullable Arrival outer) {
      this.pool = pool;
      this.outer = outer;
    }

    @Override
    public @Nullable Object exit(@Nullable Object handle, @Nullable Throwable thrown)
        throws Exception {
      ARRIVAL.set(outer);
      return borrow == null ? handle : borrow.exit(handle, thrown);
    }
  }

  private static final class Flush extends SlotRecovery {
    private final Object slot;

    Flush(Slot claimed, Object slot) {
      super((Connection) CONNECTION.get(slot), claimed);
      this.slot = slot;
    }

    /** A slot that meets a fatal error is marked for flushing, and stays out until it is closed. */
    @Override
    public boolean isStillOut() {
      String state = ((Enum<?>) STATE.get(slot)).name();
      return state.equals("CHECKED_OUT") || state.equals("FLUSH");
    }

    @Override
    void destroy() throws Exception {
      ((Set<?>) TO_RESET.get(slot)).clear(); // Restoring auto-commit would commit.
      FLUSH.call(slot);
      RETURN.call(slot);
    }
  }
}
