package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import dev.sluice.resource.BorrowActivity;
import dev.sluice.resource.Ticket;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Who has one of a pool's slots. A claim belongs to the slot and not to the application's handle,
 * because a pool can take a slot back in many ways besides {@code close()}.
 */
final class Slot {
  /**
   * A ticket, a loan or nothing. A loan that ends without a ticket is left here: clearing it safely
   * would take a further atomic step.
   */
  private final AtomicReference<@Nullable Object> claim = new AtomicReference<>();

  /** What the slot's loans share, from the first on. Only its borrower reads or writes this. */
  Lender.@Nullable Stock stock;

  /** The {@link Lender.Traits#stampOf} of the latest loan, kept here to keep each loan small. */
  long stamp;

  final BorrowActivity activity = new BorrowActivity();
  private final Hook.Exit statementEnded =
      (result, thrown) -> {
        activity.statementEnded();
        return result;
      };

  /** Whether its database has session locks, so that its SQL is worth reading. */
  final boolean canHoldLocks;

  private volatile @Nullable LockNotes lockNotes;

  Slot(boolean canHoldLocks) {
    this.canHoldLocks = canHoldLocks;
  }

  /** Only the borrower may call this. */
  void lend(Ticket ticket) {
    activity.lentTo(ticket.caller());
    ticket.followWith(activity);
    claimFor(ticket);
  }

  /** Only the borrower may call this. */
  void lend(Lender.SlotLoan loan) {
    activity.lentTo(loan.caller());
    claimFor(loan);
  }

  /** Returns the exit for the method that runs the statement. */
  Hook.Exit beginStatement() {
    activity.statementBegan();
    return statementEnded;
  }

  void noteSql(String sql, boolean prepared) {
    if (canHoldLocks && LockNotes.mayConcern(sql)) {
      lockNotes().read(sql, prepared);
    }
  }

  synchronized LockNotes lockNotes() {
    LockNotes notes = lockNotes;
    if (notes == null) {
      notes = new LockNotes();
      lockNotes = notes;
    }
    return notes;
  }

  private void claimFor(Object ticketOrLoan) {
    LockNotes notes = lockNotes;
    if (notes != null) {
      notes.lentAgain();
    }
    Object earlier = claim.get();
    claim.setRelease(ticketOrLoan);
    // If the earlier one is still open, the pool took the slot back in a way that no hook saw.
    if (earlier instanceof Lender.SlotLoan loan && loan.tryEnd()) {
      loan.release(false);
    } else {
      Ticket unreturned = ticketOf(earlier);
      if (unreturned != null) {
        unreturned.close();
      }
    }
  }

  /** The ticket of a slot that is out. */
  @Nullable Ticket ticket() {
    return ticketOf(claim.get());
  }

  /** As {@link #ticket}, if the slot went out on a loan. */
  @Nullable Ticket ticketOfLoan() {
    return claim.get() instanceof Lender.SlotLoan loan ? loan.findTicket() : null;
  }

  /**
   * Takes the claim off the slot now, as another thread may borrow it before the pool's method
   * ends. Returns the exit that ends the claim, once the slot is really free.
   *
   * @param givenBack whether the application is returning it, and not the pool taking it back
   */
  Hook.@Nullable Exit detach(boolean givenBack) {
    Object held = claim.get();
    if (givenBack && held instanceof Lender.SlotLoan loan && loan.tryEnd()) {
      return loan;
    }
    Ticket ticket = ticketOf(held);
    if (ticket == null) {
      return null;
    }
    // Made first: a ticket that was detached and never closed would pass for a leak, and its slot
    // be rolled back under the next borrower.
    Hook.Exit exit =
        (result, thrown) -> {
          if (givenBack) {
            ticket.giveBack();
          } else {
            ticket.succeed();
          }
          return result;
        };
    return claim.compareAndSet(held, null) ? exit : null;
  }

  private static @Nullable Ticket ticketOf(@Nullable Object claim) {
    return claim instanceof Lender.SlotLoan loan ? loan.findTicket() : (Ticket) claim;
  }
}
