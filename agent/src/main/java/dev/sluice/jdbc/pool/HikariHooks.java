package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.lang.ref.Reference;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** HikariCP 4 to 7: what the hooks do. A slot is a {@code PoolEntry}. */
final class HikariHooks implements PoolGuard.Traits, Lender.Traits {
  private static final int SHUT_DOWN = 2;
  private static final int IN_USE = 1;

  private static final Member.Field STATE = Member.field("poolState");
  private static final Member.Field CONFIG = Member.field("config");
  private static final Member.Field SOURCE = Member.field("dataSource");
  private static final Member.Field TRACKER = Member.field("metricsTracker");
  private static final Member.Field ENTRY = Member.field("poolEntry");
  private static final Member.Field ENTRY_STATE = Member.field("state");
  private static final Member.LongField LAST_RETURN = Member.longField("lastAccessed");
  private static final Member.Field CONNECTION = Member.field("connection");
  private static final Member.Field STATEMENTS = Member.field("openStatements");
  private static final Member.Method NAME = Member.method("getPoolName", 0);
  private static final Member.Field URL = Member.field("jdbcUrl");
  private static final Member.Method SIZE = Member.method("getMaximumPoolSize", 0);
  private static final Member.Method LAST_FAILURE = Member.method("getLastConnectionFailure", 0);
  private static final Member.Method RECORD_TIMEOUT = Member.method("recordConnectionTimeout", 0);
  private static final Member.Method RECORD_WAIT = Member.method("recordBorrowTimeoutStats", 1);
  private static final Member.Method TOTAL = Member.method("getTotalConnections", 0);
  private static final Member.Method CLOCK_TIME = Member.method("currentTime", 0);
  private static final Member.Method CLOCK_UNIT = Member.method("getSourceTimeUnit", 0);
  private static final Member.Method EVICT = Member.method("evict", 1);

  /** By the class of the pool, which is final. */
  private static final ClassValue<Class<?>> CLOCKS =
      new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> pool) {
          String name = pool.getName().replaceFirst("pool\\.HikariPool$", Hikari.CLOCK);
          try {
            return Class.forName(name, false, pool.getClassLoader());
          } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  final PoolGuard guard;

  HikariHooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object pool, @Nullable Object[] arguments) throws Exception {
    return (Integer) STATE.get(pool) == SHUT_DOWN
        ? null
        : HikariSuspension.passing(pool, () -> admit(pool, arguments));
  }

  private @Nullable Borrow admit(Object pool, @Nullable Object[] arguments) throws Exception {
    long timeout = (Long) requireNonNull(arguments[0]);
    Borrow borrow =
        timeout > 0 ? guard.borrow(pool, Patience.ofMillis(timeout)) : guard.borrowOrFail(pool);
    if (borrow != null && borrow.hasWaited() && timeout > 0) {
      arguments[0] = borrow.remaining(timeout);
    }
    return borrow;
  }

  /** For a method of the pool or its tracker whose last argument is when the borrow began. */
  @SuppressWarnings("ReferenceEquality")
  static void backdate(Borrow borrow, Object self, @Nullable Object[] arguments) throws Exception {
    if (borrow.isFrom(self) || TRACKER.find(borrow.pool) == self) {
      int last = arguments.length - 1;
      long began = (Long) requireNonNull(arguments[last]);
      arguments[last] = began - inTicks(clockOf(borrow.pool), borrow.waitedNanos);
    }
  }

  /** HikariCP's clock counts milliseconds on some systems, and nanoseconds on others. */
  private static long inTicks(Class<?> clock, long nanos) {
    return ((TimeUnit) CLOCK_UNIT.get(clock)).convert(nanos, TimeUnit.NANOSECONDS);
  }

  private static Class<?> clockOf(Object pool) {
    return CLOCKS.get(pool.getClass());
  }

  @SuppressWarnings("ReachabilityFenceUsage") // An exit is the finally block of a woven method.
  static Hook.Exit evictByHandle(Object pool, @Nullable Object[] arguments) {
    Object handle = arguments[0];
    return Hook.Exit.always(() -> Reference.reachabilityFence(handle));
  }

  @Override
  public String name(Object pool) {
    return (String) NAME.get(CONFIG.get(pool));
  }

  @Override
  public @Nullable String url(Object pool) {
    Object source = SOURCE.get(pool);
    // A data source of the application's choosing overrides jdbcUrl.
    return Urls.of(Kin.ancestor(source, "DriverDataSource") != null ? URL.find(source) : source);
  }

  @Override
  public int size(Object pool) {
    return Math.max((Integer) SIZE.get(CONFIG.get(pool)), (Integer) TOTAL.get(pool));
  }

  /** As in HikariCP, the acquire timer counts a timeout's wait too, and not an interrupted one. */
  @Override
  public void waited(Object pool, long nanos, PoolGuard.Outcome outcome) throws Exception {
    if (outcome == PoolGuard.Outcome.REFUSED) {
      Class<?> clock = clockOf(pool);
      RECORD_WAIT.call(TRACKER.get(pool), (Long) CLOCK_TIME.get(clock) - inTicks(clock, nanos));
    }
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) throws Exception {
    RECORD_TIMEOUT.call(TRACKER.get(pool));
    // As HikariCP does, pass on why the database cannot be reached.
    Throwable cause = (Throwable) LAST_FAILURE.call(pool);
    if (!(cause instanceof SQLException failure)) {
      return new SQLTransientConnectionException(rejection.getMessage(), cause);
    }
    SQLException timeout =
        new SQLTransientConnectionException(
            rejection.getMessage(), failure.getSQLState(), failure.getErrorCode(), failure);
    timeout.setNextException(failure);
    return timeout;
  }

  @Override
  public void lent(Object pool, Object handle, Ticket ticket) {
    Object entry = slotOf(handle);
    guard.lend(entry, ticket);
    ticket.watch(handle, recovery(entry, stampOf(entry)));
  }

  @Override
  public Object slotOf(Object handle) {
    return ENTRY.get(handle);
  }

  @Override
  public long stampOf(Object entry) {
    return LAST_RETURN.get(entry);
  }

  @Override
  public Recovery recovery(Object entry, long stamp) {
    Slot slot = guard.findSlot(entry);
    return slot != null && CONNECTION.find(entry) instanceof Connection physical
        ? new Eviction(physical, slot, entry, stamp)
        : Recovery.RETURNED;
  }

  @Nullable Slot slotOfHandle(Object handle) {
    return guard.findSlot(ENTRY.find(handle));
  }

  @Nullable Slot slotOfWrapper(Object wrapper) {
    return slotOfHandle(CONNECTION.get(wrapper));
  }

  private static final class Eviction extends SlotRecovery {
    private final Object entry;
    private final long lastReturn;

    Eviction(Connection physical, Slot slot, Object entry, long lastReturn) {
      super(physical, slot);
      this.entry = entry;
      this.lastReturn = lastReturn;
    }

    @Override
    public boolean isStillOut() {
      return (Integer) ENTRY_STATE.get(entry) == IN_USE && LAST_RETURN.get(entry) == lastReturn;
    }

    @Override
    void destroy() throws Exception {
      EVICT.call(entry, "(leaked, and recovered by Sluice)");
    }

    /** With the handle gone, nothing else will ever read this list. */
    @Override
    public void loosen() {
      ((List<?>) STATEMENTS.get(entry)).clear();
    }
  }
}
