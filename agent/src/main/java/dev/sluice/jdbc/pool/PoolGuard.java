package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Refusal;
import dev.sluice.jdbc.Interruptions;
import dev.sluice.jdbc.PoolIdentity;
import dev.sluice.library.Hook;
import dev.sluice.library.Raise;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Loan;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Policy;
import dev.sluice.support.Faults;
import dev.sluice.support.StableTable;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What every pool's adapter shares: a resource for each pool, and a claim on each {@link Slot} that
 * is out.
 */
final class PoolGuard {
  /** What differs from one pool library to the next. */
  interface Traits {
    String name(Object pool) throws Exception;

    /** The JDBC URL that the pool connects to, if that can be told. */
    default @Nullable String url(Object pool) throws Exception {
      return null;
    }

    /** How many it can lend. A pool that was made smaller goes on lending what it still has. */
    int size(Object pool);

    /** Puts a wait at Sluice into the pool's own statistics, as far as no later hook does. */
    default void waited(Object pool, long nanos, Outcome outcome) throws Exception {}

    /** Whether the pool would start its timeout again, having done so that many times. */
    default boolean triesAgain(Object pool, int retries) throws Exception {
      return false;
    }

    /** Whether a borrower whose wait is interrupted leaves with its interrupt flag set. */
    default boolean keepsInterrupt(Object pool) throws Exception {
      return true;
    }

    /** The exception that the pool throws when a borrow times out, with Sluice's message. */
    SQLException rejected(Object pool, Rejection rejection) throws Exception;

    /** The exception for a borrower that was waiting when the pool shut down. */
    default SQLException closed(Object pool, String message) throws Exception {
      return new SQLException(message);
    }

    /** Ties the ticket to what the pool has lent: calls {@link #lend}, and watches the handle. */
    void lent(Object pool, Object handle, Ticket ticket) throws Exception;
  }

  /** There is a lender if the traits are a lender's too. */
  private record Pool(Resource resource, @Nullable Lender lender) {}

  /** How a wait at Sluice ended. */
  enum Outcome {
    SERVED,
    REFUSED,
    INTERRUPTED
  }

  /** For a fan-out at a pool that never waits. Zero would mean for ever. */
  private static final Patience LEAST_PATIENCE = Patience.ofMillis(1);

  /** Borrowers that found their pool full and have not yet left its line, over all pools. */
  private static final AtomicInteger waitingAnywhere = new AtomicInteger();

  final Delays delays = new Delays();

  private final Resources resources;
  private final Traits traits;
  private final StableTable<Pool> pools = new StableTable<>();
  private final StableTable<Slot> slots = new StableTable<>();

  PoolGuard(Resources resources, Traits traits) {
    this.resources = resources;
    this.traits = traits;
  }

  static boolean isAnyBorrowerWaiting() {
    return waitingAnywhere.get() > 0;
  }

  /** A shortcut for {@link #borrow}: returns the exit if the borrow can be a {@link Loan}. */
  Hook.@Nullable Exit tryLoan(Object pool) {
    Pool known = pools.get(pool);
    return known != null && known.lender != null && Loan.tryReserve(known.resource)
        ? known.lender
        : null;
  }

  /**
   * Waits for a permit, or raises the pool's own exception. Returns the exit for the borrowing
   * method, or null if the borrow needs no permit.
   */
  @Nullable Borrow borrow(Object pool, Patience patience) throws Exception {
    Ticket ticket = ticketFor(pool);
    return ticket == null ? null : admit(pool, ticket, Terms.of(patience));
  }

  /** As {@link #borrow}, from a pool that fails at once when it has nothing to lend. */
  @Nullable Borrow borrowOrFail(Object pool) throws Exception {
    Ticket ticket = ticketFor(pool);
    if (ticket == null) {
      return null;
    }
    Terms terms = Terms.of(LEAST_PATIENCE);
    boolean atOnce = isFull(ticket.resource()) && !ticket.mayOutwait();
    return admit(pool, ticket, atOnce ? terms.withTimeout(0) : terms);
  }

  /** Lets a borrower past the line, to a pool that is about to refuse it in its own way. */
  @Nullable Borrow borrowOutOfTurn(Object pool) throws Exception {
    Ticket ticket = ticketFor(pool);
    if (ticket == null) {
      return null;
    }
    ticket.overdraw();
    return admit(pool, ticket, Terms.DEFAULT);
  }

  /** Ends every wait for the pool with a permit, so that its adapter can fail the borrowers. */
  void wakeAll(Object pool) {
    Resource resource = resourceOf(pool);
    if (resource != null) {
      resource.gate().letAllThrough();
    }
  }

  private @Nullable Ticket ticketFor(Object pool) throws Exception {
    Caller caller = Caller.current();
    if (caller.isConnecting()) {
      return null;
    }
    Resource resource = resourceOf(pool);
    return (resource != null ? resource : register(pool)).ticket(caller);
  }

  private Borrow admit(Object pool, Ticket first, Terms terms) throws Exception {
    Resource resource = first.resource();
    Ticket ticket = first;
    for (int retries = 0; ; retries++) {
      try {
        return enter(pool, ticket, await(ticket, terms));
      } catch (Rejection rejection) {
        noteWait(pool, resources.clock().now() - ticket.since(), Outcome.REFUSED);
        if (rejection.reason() == Refusal.CLOSED) {
          throw new Raise(traits.closed(pool, rejection.getMessage()));
        }
        if (!isPoolsOwnTimeout(resource, rejection) || !traits.triesAgain(pool, retries)) {
          throw new Raise(traits.rejected(pool, rejection));
        }
        ticket = resource.ticket(ticket.caller());
      } catch (InterruptedException e) {
        noteWait(pool, resources.clock().now() - ticket.since(), Outcome.INTERRUPTED);
        Raise failure = Interruptions.raise(ticket, e);
        if (!traits.keepsInterrupt(pool)) {
          boolean unused = Thread.interrupted();
        }
        throw failure;
      }
    }
  }

  private static long await(Ticket ticket, Terms terms) throws Rejection, InterruptedException {
    if (!isFull(ticket.resource())) {
      return ticket.admit(terms);
    }
    waitingAnywhere.getAndIncrement();
    try {
      return ticket.admit(terms);
    } finally {
      waitingAnywhere.getAndDecrement();
    }
  }

  private Borrow enter(Object pool, Ticket ticket, long waitedNanos) {
    try {
      Borrow borrow = new Borrow(traits, pool, ticket, waitedNanos);
      if (borrow.hasWaited()) {
        noteWait(pool, waitedNanos, Outcome.SERVED);
        delays.add(borrow);
      }
      return borrow;
    } catch (RuntimeException | Error fault) {
      ticket.close();
      throw fault;
    }
  }

  private void noteWait(Object pool, long nanos, Outcome outcome) {
    try {
      traits.waited(pool, nanos, outcome);
    } catch (Exception | LinkageError fault) {
      Faults.report(fault); // A statistic must not change what becomes of the borrow.
    }
  }

  private static boolean isPoolsOwnTimeout(Resource resource, Rejection rejection) {
    return (rejection.reason() == Refusal.TIMEOUT || rejection.reason() == Refusal.OUTAGE)
        && resource.policy().maxWaitNanos() == Policy.AUTO
        && resource.isAtPoolSize();
  }

  Slot lend(Object slot, Ticket ticket) {
    Slot known = slot(slot, ticket.resource());
    known.lend(ticket);
    return known;
  }

  Slot slot(Object slot, Resource pool) {
    Slot known = slots.get(slot);
    return known != null
        ? known
        : slots.getOrMake(slot, () -> new Slot(SessionLocks.mayExistIn(pool.database())));
  }

  /** None for a slot that has never been lent with a permit. */
  @Nullable Slot findSlot(@Nullable Object slot) {
    return slot == null ? null : slots.get(slot);
  }

  /** The ticket of a slot that is out. */
  @Nullable Ticket ticket(Object slot) {
    Slot known = slots.get(slot);
    return known == null ? null : known.ticket();
  }

  /** For a method by which the application gives a slot back. */
  Hook.@Nullable Exit returning(Object slot) {
    return detach(slot, true);
  }

  /** For a method by which the pool destroys a slot or takes it back, borrowed or not. */
  Hook.@Nullable Exit discarding(Object slot) {
    return detach(slot, false);
  }

  /** As {@link #returning}, where the slot is the method's first argument. */
  Hook.@Nullable Exit returningArgument(Object self, @Nullable Object[] arguments) {
    Object slot = arguments[0];
    return slot == null ? null : returning(slot);
  }

  /** As {@link #discarding}, where the slot is the method's first argument. */
  Hook.@Nullable Exit discardingArgument(Object self, @Nullable Object[] arguments) {
    Object slot = arguments[0];
    return slot == null ? null : discarding(slot);
  }

  /**
   * For a method that shuts a pool down: its waiters fail now, and its tickets end with it. A pool
   * that starts again gets a new resource.
   */
  Hook.@Nullable Exit closing(Object pool, @Nullable Object[] arguments) {
    resources.owners().remove(pool);
    Pool known = pools.get(pool);
    if (known == null) {
      return null;
    }
    Resource resource = known.resource;
    resource.gate().close();
    return Hook.Exit.always(
        () -> {
          List<Ticket> out = resource.holders();
          out.forEach(Ticket::close);
          resources.removePool(resource);
          pools.remove(pool, known);
          out.forEach(Ticket::detachSite); // A slot that never comes back keeps its ticket.
        });
  }

  /** Borrowers that wait at Sluice and so are missing from the pool's own count. */
  int waiting(Object pool) {
    Resource resource = resourceOf(pool);
    return resource == null ? 0 : resource.waiting();
  }

  /** For a pool's getter of its own count of waiting borrowers, an int or a long. */
  Hook.Exit countWaiting(Object pool, @Nullable Object[] arguments) {
    return (own, thrown) -> {
      if (thrown != null) {
        return own;
      }
      if (own instanceof Long count) {
        return count + waiting(pool);
      }
      return (Integer) requireNonNull(own) + waiting(pool);
    };
  }

  /** Whether a borrow would now wait here, and so miss what the pool does for a newcomer. */
  boolean isFull(Object pool) {
    Resource resource = resourceOf(pool);
    return resource != null && isFull(resource) && resources.isEnforcing();
  }

  private static boolean isFull(Resource resource) {
    Gate gate = resource.gate();
    return gate.active() >= gate.limit() || gate.waiting() > 0;
  }

  private Hook.@Nullable Exit detach(Object slot, boolean givenBack) {
    Slot known = slots.get(slot);
    return known == null ? null : known.detach(givenBack);
  }

  private @Nullable Resource resourceOf(Object pool) {
    Pool known = pools.get(pool);
    return known == null ? null : known.resource;
  }

  private Resource register(Object pool) throws Exception {
    WeakReference<Object> weak = new WeakReference<>(pool);
    String name = PoolIdentity.label(traits.name(pool));
    String database = PoolIdentity.database(urlOf(pool));
    resources.owners().addInUse(pool, "connection pool");
    IntSupplier size =
        () -> {
          Object live = weak.get();
          return live == null ? Resource.GONE : traits.size(live);
        };
    return pools.getOrMake(pool, () -> poolOf(resources.addPool(name, database, size))).resource;
  }

  private @Nullable String urlOf(Object pool) {
    try {
      return traits.url(pool);
    } catch (Exception | LinkageError unfamiliar) {
      return null; // The pool is guarded all the same.
    }
  }

  private Pool poolOf(Resource resource) {
    return new Pool(
        resource, traits instanceof Lender.Traits lends ? new Lender(this, lends, resource) : null);
  }
}
