package dev.sluice.guard.pool;

import dev.sluice.call.BorrowActivity;
import dev.sluice.call.Call;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Who has one of a pool's slots. A claim belongs to the slot and not to the application's handle,
 * because a pool can take a slot back in many ways besides {@code close()}.
 */
public final class Slot {
  private static final AtomicReferenceFieldUpdater<Slot, @Nullable Call> CLAIM =
      AtomicReferenceFieldUpdater.newUpdater(Slot.class, Call.class, "claim");

  final BorrowActivity activity = new BorrowActivity();

  /** Whether its database has session locks, so that its SQL is worth reading. */
  final boolean canHoldLocks;

  private volatile @Nullable Call claim;
  private volatile @Nullable LockNotes lockNotes;

  Slot(boolean canHoldLocks) {
    this.canHoldLocks = canHoldLocks;
  }

  /** Only the borrower may call this. */
  void lend(Call call) {
    activity.lentTo(call.caller());
    call.followWith(activity);
    LockNotes notes = lockNotes;
    if (notes != null) {
      notes.lentAgain();
    }
    Call earlier = claim;
    CLAIM.lazySet(this, call);
    if (earlier != null) {
      earlier.close(); // The pool took the slot back in a way that no hook saw.
    }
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

  /** The call of a slot that is out. */
  @Nullable Call call() {
    return claim;
  }

  /**
   * Takes the claim off the slot now, as another thread may borrow it before the pool's method
   * ends. The result ends the claim, once the slot is really free.
   *
   * @param givenBack whether the application is returning it, and not the pool taking it back
   */
  @Nullable Ending detach(boolean givenBack) {
    Call call = claim;
    if (call == null) {
      return null;
    }
    // Made first: a call that was detached and never closed would pass for a leak, and its slot
    // be rolled back under the next borrower.
    Ending ending = new Detached(call, givenBack);
    return CLAIM.compareAndSet(this, call, null) ? ending : null;
  }

  private record Detached(Call call, boolean givenBack) implements Ending {
    @Override
    public void run() {
      if (givenBack) {
        call.giveBack();
      } else {
        call.succeed();
      }
    }
  }
}
