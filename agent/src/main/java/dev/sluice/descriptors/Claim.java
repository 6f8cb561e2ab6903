package dev.sluice.descriptors;

import dev.sluice.gate.Permit;
import org.jspecify.annotations.Nullable;

/**
 * One call's standing with the budget: first the promise of a socket, then the socket. Any thread
 * may report any step, any number of times.
 *
 * <p>Its monitor is never held together with the budget's.
 */
public final class Claim {
  /** A call's way through a line, for as long as it has no socket. */
  record Pass(SocketLine line, Permit permit, boolean toOpen) {}

  private final Budget budget;
  private final Account account;
  private volatile boolean answered;

  // Guarded by this.
  private @Nullable Pass pass;

  /** Null once the call has its socket or has ended: it can lead to the client. */
  private @Nullable OpenSockets sockets;

  private boolean connected;
  private boolean shared;
  private boolean ended;

  /** Is promised a new descriptor. */
  Claim(Budget budget, Account account, OpenSockets sockets) {
    this(budget, account, sockets, null);
  }

  /** With a pass, its line answers for the promise. */
  Claim(Budget budget, Account account, OpenSockets sockets, @Nullable Pass pass) {
    this.budget = budget;
    this.account = account;
    this.sockets = sockets;
    this.pass = pass;
    if (pass == null) {
      promise(1);
    }
    budget.level.calls.incrementAndGet();
    account.noteStart();
  }

  /** The call has its socket. One that may be new is taken to be, until the next count. */
  public void connected() {
    Pass used;
    synchronized (this) {
      OpenSockets open = sockets;
      if (open == null) {
        return;
      }
      used = pass;
      if (used == null || used.toOpen) {
        budget.level.uncounted.incrementAndGet();
      }
      connected = true;
      shared = account.noteConnected(open);
      if (!shared) {
        budget.level.sockets.incrementAndGet();
      }
      stopConnecting();
    }
    budget.moved(account, used);
  }

  /** Something has arrived from the resource, or the call has ended well. */
  public void progressed() {
    account.noteSuccess();
    budget.noteSuccess();
    if (!answered) {
      synchronized (this) {
        if (!answered) {
          answered = true;
          account.noteAnswer();
        }
      }
    }
  }

  public void failed() {
    account.noteFailure();
  }

  public void end() {
    Pass used;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      used = pass;
      if (connected) {
        account.connected.decrementAndGet();
        budget.level.sockets.addAndGet(shared ? 0 : -1);
      } else {
        stopConnecting();
      }
      if (!answered) {
        answered = true;
        account.unanswered.decrementAndGet();
      }
      budget.level.calls.decrementAndGet();
      account.noteEnd();
    }
    budget.moved(account, used);
  }

  private void stopConnecting() {
    if (pass == null) {
      promise(-1);
    }
    pass = null;
    sockets = null;
  }

  private void promise(int change) {
    budget.level.promised.addAndGet(change);
    account.promised.addAndGet(change);
  }
}
