package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Patience;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tomcat's JDBC pool: what the hooks do. A slot is a {@code PooledConnection}, and a handle is a
 * proxy over a chain of interceptors. Statements do not keep the handle alive, so what is watched
 * is the {@code StatementFacade}, the link that the handle shares with them.
 */
final class TomcatJdbcHooks implements PoolGuard.Traits {
  private static final Member.Field SETTINGS = Member.field("poolProperties");
  private static final Member.Field CLOSED = Member.field("closed");
  private static final Member.Field CONNECTION = Member.field("connection");
  private static final Member.Field XA_CONNECTION = Member.field("xaConnection");
  private static final Member.Field TIME = Member.field("timestamp");
  private static final Member.Field OUTER = Member.field("this$0");
  private static final Member.Method NAME = Member.method("getName", 0);
  private static final Member.Method URL = Member.method("getUrl", 0);
  private static final Member.Method SOURCE = Member.method("getDataSource", 0);
  private static final Member.Method SIZE = Member.method("getMaxActive", 0);
  private static final Member.Method TIMEOUT = Member.method("getMaxWait", 0);
  private static final Member.Method TOTAL = Member.method("getSize", 0);
  private static final Member.Method KEEPS_INTERRUPT =
      Member.method("getPropagateInterruptState", 0);
  private static final Member.Method NOTIFY = Member.method("notify", 2);
  private static final Member.Field BEAN = Member.field("jmxPool");
  private static final Member.Field POOL_EMPTY = Member.field("POOL_EMPTY");
  private static final Member.Field NEXT = Member.field("next");
  private static final Member.Method DISCARD = Member.method("setDiscarded", 1);
  private static final Member.Method RETURN = Member.method("returnConnection", 1);

  /** The default name goes on with a hash code, which differs from run to run. */
  private static final String UNNAMED = "Tomcat Connection Pool[";

  /** In the latest versions the slot points at its handle, which therefore never dies. */
  private static final ClassValue<Boolean> KEEPS_HANDLE =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> lastLink) {
          return Arrays.stream(lastLink.getDeclaredFields())
              .anyMatch(field -> field.getName().equals("borrowHandle"));
        }
      };

  /**
   * The pool's own interceptors leave the time alone, but for this one. Any other may change it.
   */
  private static final ClassValue<Boolean> RESTAMPS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> link) {
          return link.getName().endsWith(".ResetAbandonedTimer")
              || !link.getName().contains(".tomcat.jdbc.pool.");
        }
      };

  private final Uses handles = new Uses(this::slotOf);
  private final Uses statements = new Uses(this::slotOfInner);
  private final Hook.After innerParts = accounting(this::slotOfInner);

  final PoolGuard guard;

  TomcatJdbcHooks(Resources resources) {
    guard = new PoolGuard(resources, this);
  }

  Hook.@Nullable Exit borrow(Object pool, @Nullable Object[] arguments) throws Exception {
    return (Boolean) CLOSED.get(pool)
        ? null
        : guard.borrow(pool, Patience.ofMillis((Integer) TIMEOUT.get(SETTINGS.get(pool))));
  }

  /** The first argument is the timeout, or -1 for the pool's own. */
  static void shortenTimeout(Borrow borrow, Object pool, @Nullable Object[] arguments) {
    int timeout = (Integer) TIMEOUT.get(SETTINGS.get(pool));
    if (borrow.isFrom(pool) && timeout > 0 && Integer.valueOf(-1).equals(arguments[0])) {
      arguments[0] = (int) borrow.remaining(timeout);
    }
  }

  /** Every call ends in one method, so the facade's own proxies must be told from parts. */
  static Hook.After accounting(Function<Object, @Nullable Slot> slotOf) {
    Hook.After parts = Parts.accounting(slotOf);
    return (handler, result) -> {
      if (!(result instanceof Proxy && isOfFacade(Proxy.getInvocationHandler(result)))) {
        parts.after(handler, result);
      }
    };
  }

  /** Any call on a statement, with the arguments of an invocation handler. */
  Hook.Exit statementCall(Object handler, @Nullable Object[] arguments) {
    String method = ((Method) requireNonNull(arguments[1])).getName();
    boolean runs = method.startsWith("execute") || method.equals("addBatch");
    Hook.Exit ended = runs ? statements.begin(handler, firstOfCall(arguments), false) : null;
    return (result, thrown) -> {
      if (ended != null) {
        ended.exit(result, thrown);
      }
      innerParts.after(handler, result);
      return result;
    };
  }

  void resultsCalled(Object handler, @Nullable Object result) throws Exception {
    innerParts.after(handler, result);
    statements.readRow(handler);
  }

  /** Any call on a handle, as it reaches the end of the chain. */
  Hook.@Nullable Exit handleCall(Object lastLink, @Nullable Object[] arguments) {
    return switch (((Method) requireNonNull(arguments[1])).getName()) {
      case "commit", "rollback", "createStatement", "prepareStatement", "prepareCall" ->
          handles.begin(lastLink, firstOfCall(arguments), true);
      default -> null;
    };
  }

  @Nullable Slot slotOf(Object interceptor) {
    Object last = lastLink(interceptor);
    return last == null ? null : guard.findSlot(CONNECTION.find(last));
  }

  private @Nullable Slot slotOfInner(Object handler) {
    return slotOf(OUTER.get(handler));
  }

  @Override
  public String name(Object pool) throws Exception {
    return NAME.call(SETTINGS.get(pool)) instanceof String name && !name.startsWith(UNNAMED)
        ? name
        : "tomcat-jdbc";
  }

  @Override
  public @Nullable String url(Object pool) throws Exception {
    Object settings = SETTINGS.get(pool);
    Object source = SOURCE.call(settings);
    return Urls.of(source != null ? source : URL.call(settings));
  }

  @Override
  public int size(Object pool) {
    return Math.max((Integer) SIZE.get(SETTINGS.get(pool)), (Integer) TOTAL.get(pool));
  }

  @Override
  public boolean keepsInterrupt(Object pool) {
    return (Boolean) KEEPS_INTERRUPT.get(SETTINGS.get(pool));
  }

  @Override
  public void waited(Object pool, long nanos, PoolGuard.Outcome outcome) throws Exception {
    Object bean = outcome == PoolGuard.Outcome.REFUSED ? BEAN.find(pool) : null;
    if (bean != null) {
      NOTIFY.call(bean, POOL_EMPTY.get(bean), "Sluice: no connection came free in time.");
    }
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) throws Exception {
    return (SQLException)
        Kin.exception(pool, "ConnectionPool", "PoolExhaustedException", rejection.getMessage());
  }

  @Override
  public void lent(Object pool, Object handle, Ticket ticket) {
    Object first = Proxy.getInvocationHandler(handle);
    Object last = requireNonNull(lastLink(first));
    Object slot = CONNECTION.get(last);
    Slot claimed = guard.lend(slot, ticket);
    Object second = NEXT.find(first);
    // Either facade can be turned off, and an XA slot may be in a transaction manager's hands.
    if (second != null
        && !KEEPS_HANDLE.get(last.getClass())
        && first.getClass().getName().endsWith(".DisposableConnectionFacade")
        && second.getClass().getName().endsWith(".StatementFacade")
        && XA_CONNECTION.find(slot) == null
        && CONNECTION.find(slot) instanceof Connection physical) {
      ticket.watch(second, new Discard(physical, claimed, pool, slot, last, isRestamped(second)));
    }
  }

  /** Whether an interceptor in the chain changes the slot's time during a borrow. */
  private static boolean isRestamped(Object first) {
    Object link = first;
    while (link != null && !RESTAMPS.get(link.getClass())) {
      link = NEXT.find(link);
    }
    return link != null;
  }

  private static @Nullable Object firstOfCall(@Nullable Object[] arguments) {
    return arguments[2] instanceof Object[] given && given.length > 0 ? given[0] : null;
  }

  private static boolean isOfFacade(Object handler) {
    return handler.getClass().getName().contains(".StatementFacade$");
  }

  /** None once the handle has been closed. */
  private static @Nullable Object lastLink(Object interceptor) {
    Object link = interceptor;
    while (link != null && !link.getClass().getName().endsWith(".pool.ProxyConnection")) {
      link = NEXT.find(link);
    }
    return link;
  }

  private static final class Discard extends SlotRecovery {
    private final Object pool;
    private final Object slot;
    private final Object lastLink;
    private final @Nullable Object lentAt;

    Discard(
        Connection physical,
        Slot claimed,
        Object pool,
        Object slot,
        Object lastLink,
        boolean restamped) {
      super(physical, claimed);
      this.pool = pool;
      this.slot = slot;
      this.lastLink = lastLink;
      lentAt = restamped ? null : TIME.get(slot);
    }

    @Override
    public boolean isStillOut() {
      return CONNECTION.find(lastLink) != null && (lentAt == null || lentAt.equals(TIME.get(slot)));
    }

    @Override
    void destroy() throws Exception {
      DISCARD.call(slot, true);
      RETURN.call(pool, slot);
    }
  }
}
