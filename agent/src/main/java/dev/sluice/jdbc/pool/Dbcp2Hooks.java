package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.support.StableTable;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.CommonDataSource;
import org.jspecify.annotations.Nullable;

/**
 * Commons DBCP 2: what the hooks do. A pool is a {@code GenericObjectPool}, which a restart
 * replaces, and a slot is a {@code PoolableConnection}.
 */
final class Dbcp2Hooks implements PoolGuard.Traits {
  private static final Member.Field POOL = Member.field("pool");
  private static final Member.Field BASIC_POOL = Member.field("connectionPool");
  private static final Member.Field CONNECTION = Member.field("connection");
  private static final Member.Field STATEMENT = Member.field("statement");
  private static final Member.Field ABANDONMENT = Member.field("abandonedConfig");
  private static final Member.Field ALL_SLOTS = Member.field("allObjects");
  private static final Member.Field BORROWS = Member.field("borrowedCount");
  private static final Member.Field STATE = Member.field("state");
  private static final Member.Field REGISTRY = Member.field("transactionRegistry");
  private static final Member.Field TRANSACTION = Member.field("transactionContext");
  private static final Member.Field SHARES = Member.field("isSharedConnection");
  private static final Member.Method SIZE = Member.method("getMaxTotal", 0);
  private static final Member.Method TIMEOUT = Member.method("getMaxWaitMillis", 0);
  private static final Member.Method BLOCKS = Member.method("getBlockWhenExhausted", 0);
  private static final Member.Method IS_CLOSED = Member.method("isClosed", 0);
  private static final Member.Method JMX_NAME = Member.method("getJmxName", 0);
  private static final Member.Method INVALIDATE = Member.method("invalidateObject", 1);
  private static final Member.Method ON_BORROW = Member.method("getRemoveAbandonedOnBorrow", 0);
  private static final Member.Method REMOVE_ABANDONED = Member.method("removeAbandoned", 1);
  private static final Member.Method IDLE = Member.method("getNumIdle", 0);
  private static final Member.Method ACTIVE = Member.method("getNumActive", 0);
  private static final Member.Method POOLED = Member.method("getObject", 0);
  private static final Member.Method PHYSICAL = Member.method("getInnermostDelegateInternal", 0);
  private static final Member.Method CURRENT = Member.method("getActiveTransactionContext", 0);
  private static final Member.Method IS_ACTIVE = Member.method("isActive", 0);
  private static final Member.Method SHARED = Member.method("getSharedConnection", 0);

  /** Leads from the pool through its factories to a URL or a data source, in every version. */
  private static final List<Member.Field> TOWARDS_DATABASE =
      Stream.of(
              "factory",
              "connectionFactory",
              "connectionString",
              "connectionUri",
              "dataSource",
              "xaDataSource")
          .map(Member::field)
          .toList();

  /** A container puts the data source's JNDI name here. */
  private static final Pattern NAME_IN_JMX = Pattern.compile("[:,]name=\"?([^\",]+)");

  private final StableTable<WeakReference<Object>> records = new StableTable<>();

  final PoolGuard guard;

  Dbcp2Hooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object source, @Nullable Object[] arguments) throws Exception {
    return borrowFrom(POOL.get(source));
  }

  /** A managed handle takes its slot when it needs one, unless its transaction has one to share. */
  Hook.@Nullable Exit borrowManaged(Object handle, @Nullable Object[] arguments) throws Exception {
    Hook.Exit borrow = needsOwnSlot(handle) ? borrowFrom(POOL.get(handle)) : null;
    if (borrow == null) {
      return null;
    }
    return (nothing, thrown) -> {
      boolean lent = thrown == null && !(Boolean) SHARES.get(handle);
      borrow.exit(lent ? handle : null, thrown);
      Ticket ticket =
          lent && TRANSACTION.find(handle) != null ? guard.ticket(CONNECTION.get(handle)) : null;
      if (ticket != null) {
        ticket.escape();
      }
      return nothing;
    };
  }

  /** From here the transaction manager and other handles can use the slot. */
  Hook.@Nullable Exit enlist(Object transaction, @Nullable Object[] arguments) {
    Ticket ticket = guard.ticket(requireNonNull(arguments[0]));
    if (ticket != null) {
      ticket.escape();
    }
    return null;
  }

  /** For a slot that reaches its pool without being closed: invalidated, abandoned or swapped. */
  Hook.@Nullable Exit takeBack(Object factory, @Nullable Object[] arguments) {
    return guard.discarding(POOLED.get(requireNonNull(arguments[0])));
  }

  Hook.@Nullable Exit closeSource(Object source, @Nullable Object[] arguments) {
    return guard.closing(POOL.get(source), arguments);
  }

  Hook.@Nullable Exit closeBasicSource(Object source, @Nullable Object[] arguments) {
    Object pool = BASIC_POOL.find(source);
    return pool == null ? null : guard.closing(pool, arguments);
  }

  /**
   * Answers a statement's own use of {@code getDelegate}, so that only the application's escapes.
   */
  static Hook.Skip ownDelegate(Object statement, @Nullable Object[] arguments) {
    return (nothing, thrown) -> STATEMENT.find(statement);
  }

  /** The slot has a second layer of the same wrappers beneath the handle's; those lead to none. */
  @Nullable Slot slotOf(Object wrapper) {
    Object statement = wrapper instanceof ResultSet ? STATEMENT.find(wrapper) : null;
    Object next = statement != null ? statement : CONNECTION.find(wrapper);
    if (next == null) {
      return null;
    }
    return wrapper instanceof Connection ? guard.findSlot(next) : slotOf(next);
  }

  @Override
  public String name(Object pool) throws Exception {
    Matcher name = NAME_IN_JMX.matcher(String.valueOf(JMX_NAME.call(pool)));
    return name.find() ? name.group(1) : "dbcp2";
  }

  @Override
  public @Nullable String url(Object pool) {
    Object link = pool;
    for (int depth = 0; link != null && depth < TOWARDS_DATABASE.size(); depth++) {
      if (link instanceof String || link instanceof CommonDataSource) {
        return Urls.of(link);
      }
      Object from = link;
      link =
          TOWARDS_DATABASE.stream()
              .filter(field -> field.isIn(from))
              .findFirst()
              .map(field -> field.find(from))
              .orElse(null);
    }
    return null;
  }

  @Override
  public int size(Object pool) {
    int size = (Integer) SIZE.get(pool);
    return size < 0 ? Integer.MAX_VALUE : Math.max(size, ((Map<?, ?>) ALL_SLOTS.get(pool)).size());
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) {
    String message = rejection.getMessage();
    return new SQLException(message, new NoSuchElementException(message));
  }

  @Override
  public void lent(Object pool, Object handle, Ticket ticket) {
    Object slot = CONNECTION.get(handle);
    Slot claimed = guard.lend(slot, ticket);
    ticket.watch(handle, new Invalidation(claimed, pool, slot, recordOf(pool, slot)));
  }

  /** The pool's {@code PooledObject} for a slot. Only late versions have a method that finds it. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable Object recordOf(Object pool, Object slot) {
    WeakReference<Object> known = records.get(slot);
    if (known != null) {
      return known.get();
    }
    for (Object record : ((Map<?, ?>) ALL_SLOTS.get(pool)).values()) {
      if (POOLED.get(record) == slot && BORROWS.isIn(record)) {
        return records.getOrMake(slot, () -> new WeakReference<>(record)).get();
      }
    }
    return null;
  }

  private Hook.@Nullable Exit borrowFrom(Object pool) throws Exception {
    if (Kin.ancestor(pool, "GenericObjectPool") == null || (Boolean) IS_CLOSED.get(pool)) {
      return null; // No other kind of ObjectPool has a size.
    }
    if (guard.isFull(pool)) {
      removeAbandoned(pool);
    }
    long timeout = (Boolean) BLOCKS.get(pool) ? (Long) TIMEOUT.get(pool) : 0;
    return timeout == 0 ? guard.borrowOrFail(pool) : guard.borrow(pool, Patience.ofMillis(timeout));
  }

  /**
   * The pool does this, on the same terms, as a borrower arrives; one that waits here never does.
   */
  private void removeAbandoned(Object pool) throws Exception {
    Object settings = ABANDONMENT.find(pool);
    if (settings != null
        && (Boolean) ON_BORROW.get(settings)
        && (Integer) IDLE.get(pool) < 2
        && (Integer) ACTIVE.get(pool) > (Integer) SIZE.get(pool) - 3) {
      REMOVE_ABANDONED.call(pool, settings);
    }
  }

  private static boolean needsOwnSlot(Object handle) throws Exception {
    try {
      if (CONNECTION.find(handle) != null) {
        // A shared slot is let go once its transaction has ended.
        Object own = (Boolean) SHARES.get(handle) ? TRANSACTION.find(handle) : null;
        if (own == null || Boolean.TRUE.equals(IS_ACTIVE.call(own))) {
          return false;
        }
      }
      Object current = CURRENT.call(REGISTRY.get(handle));
      return current == null || SHARED.call(current) == null;
    } catch (SQLException managerFailed) {
      return false; // The handle is about to ask the same, and to throw.
    }
  }

  private static final class Invalidation extends SlotRecovery {
    private final Object pool;
    private final Object slot;
    private final @Nullable Object record;
    private final long borrows;

    Invalidation(Slot claimed, Object pool, Object slot, @Nullable Object record) {
      super((Connection) PHYSICAL.get(slot), claimed);
      this.pool = pool;
      this.slot = slot;
      this.record = record;
      borrows = record == null ? 0 : (Long) BORROWS.get(record);
    }

    /** Reads fields, since the getters wait for a lock that is held while a connection closes. */
    @Override
    public boolean isStillOut() {
      return record == null
          || ((Long) BORROWS.get(record) == borrows
              && ((Enum<?>) STATE.get(record)).name().equals("ALLOCATED"));
    }

    @Override
    void destroy() throws Exception {
      INVALIDATE.call(pool, slot);
    }
  }
}
