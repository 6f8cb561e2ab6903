package dev.sluice.resource;

import dev.sluice.support.Faults;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A borrow from a busy pool that did not wait and has no call site to record. It is one small
 * object, the proof of its own leak, and gets a {@link Ticket} only if somebody asks for one. Most
 * are over before anybody does.
 *
 * <p>An adapter calls {@link #tryReserve} before the pool lends. It follows that with {@link
 * #cancel}, or with a new loan and its {@link #start}. It ends the loan by {@link #tryEnd} and then
 * {@link #release}; where that is refused, by the ticket if there is one.
 *
 * <p>Until the pool has lent, the permit is counted but its holder is on no list.
 *
 * <p><b>The permit returns once.</b> A loan's fate is set once, by compare-and-set: to "ended", by
 * the thread that will release the permit, or to a ticket, which owns the permit from then on. A
 * ticket that loses that race has been seen by nobody.
 */
public abstract class Loan extends Proof {
  private static final Object ENDED = new Object();
  private static final AtomicReferenceFieldUpdater<Loan, @Nullable Object> FATE =
      AtomicReferenceFieldUpdater.newUpdater(Loan.class, Object.class, "fate");

  private final Resource resource;
  private final Caller caller;
  private final long since;
  private volatile @Nullable Object fate;

  /** On the borrower's thread. The resource must list it, see {@link Resource#listLoansWith}. */
  protected Loan(Object handle, Resource resource) {
    super(handle, resource);
    this.resource = resource;
    caller = Caller.current();
    since = resource.roughlyNow();
  }

  /** Takes a permit for the current thread, if a loan will do. If not, it needs a ticket. */
  public static boolean tryReserve(Resource pool) {
    if (!pool.isPastSampling()) {
      return false;
    }
    // The search for deadlocks needs to know where a nested call was made.
    Caller caller = Caller.current();
    if (caller.holds() != 0 || caller.isConnecting() || !pool.gate().tryTakeBare()) {
      return false;
    }
    pool.skipCallSite();
    return true;
  }

  /** The pool lent nothing. */
  public static void cancel(Resource pool) {
    pool.gate().noteFailure();
    pool.noteMovement();
    pool.gate().returnBare();
  }

  /** Call before any other thread can see the loan. Where it throws, follow with a cancel. */
  public final void start() {
    try {
      resource.started(0);
    } catch (RuntimeException | Error fault) {
      fate = ENDED; // It must never pass for a proof.
      throw fault;
    }
    caller.addHolds(1);
  }

  /** The borrower. */
  public final Caller caller() {
    return caller;
  }

  /** What is being done with the connection. */
  public abstract Activity activity();

  /** Claims the right to {@link #release}. False if the loan has a ticket, or has ended. */
  public final boolean tryEnd() {
    return fate == null && FATE.compareAndSet(this, null, ENDED);
  }

  /**
   * Returns the permit, once the slot is really free.
   *
   * @param givenBack whether the application returned it, and not the pool that took it back
   */
  public final void release(boolean givenBack) {
    try {
      if (givenBack && !caller.isCurrent()) {
        resource.noteHandOff();
      }
      caller.addHolds(-1);
      resource.gate().noteSuccess();
      resource.ended(since);
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
    }
    resource.gate().returnBare();
  }

  /** The loan's ticket, made now if need be. None if the loan ended without one. */
  public final @Nullable Ticket findTicket() {
    if (fate == null) {
      FATE.compareAndSet(this, null, new Ticket(resource, caller, since, this));
    }
    return fate instanceof Ticket ticket ? ticket : null;
  }

  @Override
  public final Ticket ticket() {
    return Objects.requireNonNull(findTicket());
  }

  @Override
  public final boolean isInForce() {
    return findTicket() != null && super.isInForce();
  }
}
