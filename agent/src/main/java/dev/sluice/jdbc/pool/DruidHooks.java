package dev.sluice.jdbc.pool;

import java.lang.ref.WeakReference;
import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Druid: what the hooks do. A slot is known by its physical connection: the {@code
 * DruidConnectionHolder} around it keeps the handle alive through any open statement.
 */
final class DruidHooks implements PoolGuard.Traits {
  private static final Member.Field CLOSED = Member.field("closed");
  private static final Member.Field ENABLED = Member.field("enable");
  private static final Member.Field NAME = Member.field("name");
  private static final Member.Field URL = Member.field("jdbcUrl");
  private static final Member.Field SIZE = Member.field("maxActive");
  private static final Member.Field MOST_WAITING = Member.field("maxWaitThreadCount");
  private static final Member.Field CONNECTION = Member.field("conn");
  private static final Member.Field STATEMENT = Member.field("stmt");
  private static final Member.Field HOLDER = Member.field("holder");
  private static final Member.Field BORROWS = Member.field("useCount");
  private static final Member.Field IS_OUT = Member.field("active");
  private static final Member.Field TRACED = Member.field("traceEnable");
  private static final Member.Method DISCARD = Member.overload("discardConnection", "Connection");

  final PoolGuard guard;

  DruidHooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object pool, @Nullable Object[] arguments) throws Exception {
    if ((Boolean) CLOSED.get(pool) || !(Boolean) ENABLED.get(pool)) {
      return null;
    }
    int mostWaiting = (Integer) MOST_WAITING.get(pool);
    if (mostWaiting > 0 && guard.waiting(pool) > mostWaiting) {
      throw new Raise(
          new SQLException(
              "Sluice: more borrowers are waiting than Druid's maxWaitThreadCount, "
                  + mostWaiting));
    }
    long timeout = (Long) requireNonNull(arguments[0]);
    PoolGuard.Borrow borrow = guard.borrow(pool, Patience.ofMillis(timeout));
    if (borrow != null && borrow.hasWaited() && timeout > 0) {
      arguments[0] = borrow.remaining(timeout);
    }
    return borrow;
  }

  Hook.@Nullable Exit recycle(Object pool, @Nullable Object[] arguments) {
    Object slot = CONNECTION.find(requireNonNull(arguments[0]));
    return slot == null ? null : guard.returning(slot);
  }

  /** The argument is a physical connection or its holder. */
  Hook.@Nullable Exit discard(Object pool, @Nullable Object[] arguments) {
    Object given = arguments[0];
    if (given == null) {
      return null;
    }
    return guard.discarding(given instanceof Connection ? given : CONNECTION.get(given));
  }

  /** Disabling a pool fails its waiters. */
  Hook.@Nullable Exit setEnabled(Object pool, @Nullable Object[] arguments) {
    return Boolean.TRUE.equals(arguments[0]) ? null : guard.closing(pool, arguments);
  }

  @Nullable Slot slotOf(Object wrapper) {
    if (wrapper instanceof ResultSet) {
      return slotOf(STATEMENT.get(wrapper));
    }
    // An application may use the wrappers' base class for something else.
    Object next =
        wrapper instanceof Statement || wrapper instanceof Connection
            ? CONNECTION.find(wrapper)
            : null;
    if (next == null) {
      return null;
    }
    return wrapper instanceof Connection ? guard.findSlot(next) : slotOf(next);
  }

  @Override
  public String name(Object pool) {
    return NAME.find(pool) instanceof String name ? name : "druid";
  }

  @Override
  public @Nullable String url(Object pool) {
    return Urls.of(URL.find(pool));
  }

  @Override
  public int size(Object pool) {
    return (Integer) SIZE.get(pool);
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) throws Exception {
    return exception(pool, "GetConnectionTimeoutException", rejection.getMessage());
  }

  @Override
  public SQLException closed(Object pool, String message) throws Exception {
    return exception(pool, "DataSourceDisableException", message);
  }

  @Override
  public void lent(Object pool, Object handle, Ticket ticket) {
    Connection physical = (Connection) CONNECTION.get(handle);
    Slot claimed = guard.lend(physical, ticket);
    if (!(Boolean) TRACED.get(handle)) { // With removeAbandoned, the pool keeps every handle.
      ticket.watch(handle, new Discard(physical, claimed, pool, HOLDER.get(handle)));
    }
  }

  private static SQLException exception(Object pool, String type, @Nullable String message)
      throws ReflectiveOperationException {
    return (SQLException) Kin.exception(pool, "DruidDataSource", type, message);
  }

  private static final class Discard extends SlotRecovery {
    private final Connection physical;
    private final Object pool;
    private final WeakReference<Object> holder;
    private final long borrows;

    Discard(Connection physical, Slot claimed, Object pool, Object holder) {
      super(physical, claimed);
      this.physical = physical;
      this.pool = pool;
      this.holder = new WeakReference<>(holder);
      borrows = (Long) BORROWS.get(holder);
    }

    /** The pool keeps only the holders that it has back, so a dropped one dies with its handle. */
    @Override
    public boolean isStillOut() {
      Object live = holder.get();
      return live == null || ((Boolean) IS_OUT.get(live) && (Long) BORROWS.get(live) == borrows);
    }

    @Override
    void destroy() throws Exception {
      DISCARD.call(pool, physical);
    }
  }
}
