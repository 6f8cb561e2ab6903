package dev.sluice.call;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The activity on one slot of a pool, for whichever borrow has the slot. It knows no handle. */
public final class BorrowActivity implements Activity {
  private static final AtomicIntegerFieldUpdater<BorrowActivity> RUNNING =
      AtomicIntegerFieldUpdater.newUpdater(BorrowActivity.class, "running");

  /** Never reset: a statement that outlasts its borrow still ends. */
  private volatile int running;

  private volatile @Nullable Caller otherUser;

  /** Published to other threads with the handle itself. */
  private @Nullable Caller borrower;

  /** Starts a borrow, before the application has the handle. */
  public void lentTo(Caller caller) {
    if (borrower != caller) {
      borrower = caller;
    }
    if (otherUser != null) {
      otherUser = null;
    }
  }

  /** The current thread is using the connection. */
  public void used() {
    Caller own = borrower;
    if (own != null && !own.isCurrent()) {
      Caller known = otherUser;
      if (known == null || !known.isCurrent()) {
        otherUser = Caller.current();
      }
    }
  }

  /** The current thread starts a statement. Pair it with {@link #statementEnded}. */
  public void statementBegan() {
    used();
    RUNNING.getAndIncrement(this);
  }

  public void statementEnded() {
    RUNNING.getAndDecrement(this);
  }

  @Override
  public boolean isRunningStatement() {
    return running > 0;
  }

  @Override
  public @Nullable Caller otherUser() {
    return otherUser;
  }
}
