package dev.sluice.descriptors;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import dev.sluice.support.Faults;

/**
 * The calls of one client to one resource that want a socket while descriptors are short. Guarded
 * by the budget.
 *
 * <p>Its gate has a limit of 0, and is opened for a moment to let calls through in the gate's own
 * order. A call keeps that permit until it has its socket. It is let through either to open one, or
 * because the client has one to spare; nothing says which call then gets which, and the sums are
 * the same.
 */
public final class SocketLine {
  final Account account;
  final OpenSockets sockets;

  /** Its calls would not all have fitted under the limit, so they are a burst to be held back. */
  boolean overflowed;

  /** When it last let a call through, or was made. */
  long movedAt;

  long keptUntil;

  private final Budget budget;
  private final Gate gate = new Gate(0);
  private int spare;

  /** Let through to open a socket, and not yet woken. */
  private int invitedToOpen;

  // Woken, and without a socket yet.
  private int opening;
  private int reusing;

  /** What it has added to the promised descriptors. */
  private int promised;

  SocketLine(Budget budget, Account account, OpenSockets sockets, long now) {
    this.budget = budget;
    this.account = account;
    this.sockets = sockets;
    movedAt = now;
  }

  public Gate gate() {
    return gate;
  }

  /** A call now stands at the gate. */
  public void joined() {
    budget.joined(this);
  }

  /** A call of that account has been given a permit of the gate. */
  public Claim claim(Account caller, Permit granted) {
    return budget.claim(this, caller, granted);
  }

  /** Whether it is the one line that the calls of many resources share. */
  boolean isCommon() {
    return budget.isCommon(this);
  }

  int waiting() {
    return gate.waiting();
  }

  boolean isEmpty() {
    return gate.waiting() == 0 && gate.active() == 0 && promised == 0;
  }

  /** A line that was dropped before its call joined may have a rival. Only one gets the sockets. */
  void askClient() {
    try {
      SocketLine first = account.line(sockets);
      spare = first == null || first == this ? Math.max(0, sockets.spare()) : 0;
      account.learnFrom(sockets);
    } catch (RuntimeException | Error fault) {
      spare = 0;
      Faults.report(fault);
    }
    book();
  }

  /** Spare sockets that no call is on its way to. */
  int unspoken() {
    return spare - (gate.active() - opening - invitedToOpen);
  }

  void letThroughToSpareSockets(long now) {
    int calls = Math.min(unspoken(), waiting());
    if (calls > 0) {
      account.noteReuse(now);
      letThrough(calls, now);
    }
  }

  void letOneThroughToOpen(long now) {
    invitedToOpen++;
    letThrough(1, now);
  }

  /** For a newcomer that need not wait. */
  Claim admit(boolean toOpen, long now) {
    Permit permit = gate.overdraw();
    if (toOpen) {
      invitedToOpen++;
    } else {
      account.noteReuse(now);
    }
    movedAt = now;
    return take(account, permit);
  }

  Claim take(Account caller, Permit permit) {
    boolean toOpen = invitedToOpen > 0;
    Claim claim = new Claim(budget, caller, sockets, new Claim.Pass(this, permit, toOpen));
    if (toOpen) {
      invitedToOpen--;
      opening++;
    } else {
      reusing++;
    }
    book();
    return claim;
  }

  /** The call has its socket, or has ended without one. */
  void leave(Claim.Pass pass) {
    if (pass.toOpen()) {
      opening--;
    } else {
      reusing--;
      spare = Math.max(0, spare - 1);
    }
    pass.permit().release();
    book();
  }

  /** Also notices permits that went back because their calls were cancelled before they woke. */
  void book() {
    invitedToOpen = Math.max(0, Math.min(invitedToOpen, gate.active() - opening - reusing));
    int change = opening + invitedToOpen + Math.max(0, -unspoken()) - promised;
    promised += change;
    budget.level.promised.addAndGet(change);
    account.promised.addAndGet(change);
  }

  private void letThrough(int calls, long now) {
    movedAt = now;
    try {
      gate.resize(gate.active() + calls);
    } finally {
      gate.resize(0);
      book();
    }
  }
}
