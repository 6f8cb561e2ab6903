package dev.sluice.jdbc.pool;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Agroal: what the hooks do. A slot is a {@code ConnectionHandler}. */
final class AgroalHooks implements PoolGuard.Traits {
  private static final Member.Field SETTINGS = Member.field("configuration");
  private static final Member.Field FACTORY = Member.field("connectionFactory");
  private static final Member.Field SOURCE = Member.field("dataSource");
  private static final Member.Field XA_SOURCE = Member.field("xaDataSource");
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
  private static final Member.Method SHARED = Member.method("handlerFromTransaction", 0);
  private static final Member.Method CHECK_NESTING = Member.method("checkMultipleAcquisition", 0);
  private static final Member.Method FLUSH = Member.method("setFlushOnly", 0);
  private static final Member.Method RETURN = Member.method("transactionEnd", 0);

  final PoolGuard guard;

  AgroalHooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object pool, @Nullable Object[] arguments) throws Exception {
    try {
      if (SHARED.call(pool) != null) {
        return null; // The transaction's slot has a permit, until the transaction ends.
      }
      if (guard.isFull(pool)) {
        CHECK_NESTING.call(pool);
      }
    } catch (SQLException refused) {
      return null; // The pool is about to throw the same, without waiting.
    }
    Duration timeout = (Duration) TIMEOUT.get(SETTINGS.get(pool));
    return guard.borrow(
        pool,
        timeout.isZero() ? Patience.ENDLESS : Patience.ofMillis(Math.max(1, timeout.toMillis())));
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
    return (Integer) SIZE.get(SETTINGS.get(pool));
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
