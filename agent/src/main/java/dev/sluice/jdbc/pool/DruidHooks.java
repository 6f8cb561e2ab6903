package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.Lock;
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
  private static final Member.Field LOCK = Member.field("lock");
  private static final Member.Field ACTIVE = Member.field("activeCount");
  private static final Member.Field IDLE = Member.field("poolingCount");
  private static final Member.Field WAITING = Member.field("notEmptyWaitThreadCount");
  private static final Member.Field PEAK_WAITING = Member.field("notEmptyWaitThreadPeak");
  private static final Member.Field WAITS = Member.field("notEmptyWaitCount");
  private static final Member.Field WAIT_NANOS = Member.field("notEmptyWaitNanos");
  private static final Member.Field ERRORS = Member.field("connectErrorCountUpdater");
  private static final Member.Field RETRIES = Member.field("notFullTimeoutRetryCount");
  private static final Member.Field OLD_WAIT_RECORD = Member.field("waitNanosLocal");
  private static final Member.Field FAILS_FAST = Member.field("failFast");
  private static final Member.Field FATAL = Member.field("onFatalError");
  private static final Member.Field MOST_WHEN_FATAL = Member.field("onFatalErrorMaxActive");
  private static final Member.Field CONNECTION = Member.field("conn");
  private static final Member.Field STATEMENT = Member.field("stmt");
  private static final Member.Field HOLDER = Member.field("holder");
  private static final Member.Field BORROWS = Member.field("useCount");
  private static final Member.Field IS_OUT = Member.field("active");
  private static final Member.Field TRACED = Member.field("traceEnable");
  private static final Member.Method DISCARD = Member.overload("discardConnection", "Connection");
  private static final Member.Method IS_FULL = Member.method("isFull", 0);
  private static final Member.Method IS_FAILING = Member.method("isFailContinuous", 0);

  /** Druid looks at the clock before it looks for an idle connection, and takes a lock between. */
  private static final long TO_TAKE_IDLE_MILLIS = 100;

  final PoolGuard guard;

  DruidHooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object pool, @Nullable Object[] arguments) throws Exception {
    if ((Boolean) CLOSED.get(pool) || !(Boolean) ENABLED.get(pool)) {
      return null;
    }
    if (guard.isFull(pool)) {
      if (refusesAtOnce(pool)) {
        return guard.borrowOutOfTurn(pool);
      }
      checkWaiters(pool);
    }
    return guard.borrow(pool, Patience.ofMillis((Long) requireNonNull(arguments[0])));
  }

  /** For one try at a borrow. The pool makes another if it finds a connection dead. */
  static void shortenTimeout(Borrow borrow, Object pool, @Nullable Object[] arguments) {
    long timeout = (Long) requireNonNull(arguments[0]);
    if (borrow.isFrom(pool) && timeout > 0 && borrow.isFirstTry()) {
      long least = (Integer) IDLE.get(pool) > 0 ? Math.min(timeout, TO_TAKE_IDLE_MILLIS) : 1;
      arguments[0] = Math.max(least, borrow.remaining(timeout));
    }
  }

  /** By {@code failFast} or {@code onFatalErrorMaxActive}. */
  private static boolean refusesAtOnce(Object pool) {
    int mostWhenFatal = (Integer) MOST_WHEN_FATAL.get(pool);
    return (mostWhenFatal > 0
            && (Boolean) FATAL.get(pool)
            && (Integer) ACTIVE.get(pool) >= mostWhenFatal)
        || ((Boolean) FAILS_FAST.get(pool)
            && (Boolean) IS_FAILING.get(pool)
            && (Integer) IDLE.get(pool) == 0);
  }

  private void checkWaiters(Object pool) {
    int most = (Integer) MOST_WAITING.get(pool);
    if (most > 0 && guard.waiting(pool) + (Integer) WAITING.get(pool) > most) {
      countError(pool);
      throw new Raise(
          new SQLException(
              "Sluice: more borrowers are waiting than Druid's maxWaitThreadCount, " + most));
    }
  }

  @Override
  public void waited(Object pool, long nanos, PoolGuard.Outcome outcome) {
    Lock lock = (Lock) LOCK.get(pool);
    lock.lock();
    try {
      WAITS.set(pool, (Long) WAITS.get(pool) + 1);
      WAIT_NANOS.set(pool, (Long) WAIT_NANOS.get(pool) + nanos);
      int waiting = guard.waiting(pool) + (Integer) WAITING.get(pool) + 1;
      PEAK_WAITING.set(pool, Math.max(waiting, (Integer) PEAK_WAITING.get(pool)));
    } finally {
      lock.unlock();
    }
    if (outcome == PoolGuard.Outcome.INTERRUPTED) {
      countError(pool);
    }
  }

  @SuppressWarnings("unchecked")
  private static void countError(Object pool) {
    ((AtomicLongFieldUpdater<Object>) ERRORS.get(pool)).incrementAndGet(pool);
  }

  /** Versions that keep {@code waitNanosLocal} retry once more than they are told to. */
  @Override
  public boolean triesAgain(Object pool, int retries) {
    int allowed = (Integer) RETRIES.get(pool) + (OLD_WAIT_RECORD.isIn(pool) ? 1 : 0);
    return retries < allowed && !(Boolean) IS_FULL.get(pool);
  }

  @Override
  public boolean keepsInterrupt(Object pool) {
    return false;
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
    int size = (Integer) SIZE.get(pool);
    if (total(pool) <= size) {
      return size;
    }
    // Without the lock, a connection that is being returned can be counted twice.
    Lock lock = (Lock) LOCK.get(pool);
    if (!lock.tryLock()) {
      return size;
    }
    try {
      return Math.max(size, total(pool));
    } finally {
      lock.unlock();
    }
  }

  private static int total(Object pool) {
    return (Integer) ACTIVE.get(pool) + (Integer) IDLE.get(pool);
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
