package dev.sluice.guard;

import dev.sluice.alert.CallSite;
import dev.sluice.resource.Ticket;

/**
 * One HTTP call, as its adapter reports on it. Any thread may call any of these in any state, any
 * number of times; none blocks or throws. It never points at the application's handle.
 */
public abstract sealed class GuardedCall permits BlockingCall, AsyncCall {
  /** How to free what a leaked handle held. It must not lead to the handle. */
  public interface Reclaim {
    void run() throws Exception;
  }

  /** Where the application made a call that another thread takes further. */
  public static final class Site {
    private final CallSite stack = new CallSite();
  }

  final Ticket ticket;

  GuardedCall(Ticket ticket) {
    this.ticket = ticket;
  }

  public final Origin origin() {
    return new Origin(ticket.resource());
  }

  /** Whether it has its permits and has not ended. */
  public final boolean isActive() {
    return ticket.isOpen();
  }

  public final boolean hasEnded() {
    return ticket.isClosed();
  }

  /** Whether it may wait past its client's timeout. On the caller's thread; can walk the stack. */
  public final boolean mayOutwait() {
    return ticket.mayOutwait();
  }

  public final void madeAt(Site site) {
    ticket.madeAt(site.stack);
  }

  /** It has its socket. */
  public final void connected() {
    ticket.connected();
  }

  /** For caps on the calls that wait inside a client: this one no longer does. */
  public final void leaveCaps() {
    ticket.leaveCaps();
  }

  /** Response headers or part of a body arrived. */
  public final void progressed() {
    if (ticket.isOpen()) {
      ticket.progressed();
    }
  }

  /** The thread that made the call now has the means to end it. */
  public final void handOver() {
    ticket.handOver();
  }

  /** The current thread is using its response, whoever made the call. */
  public final void adopt() {
    ticket.adopt();
  }

  /** A pool's thread is done with the task in which it held the call, and goes on to others. */
  public final void disown() {
    ticket.disown();
  }

  /**
   * Treats the collection of {@code handle}, while the call is active, as proof of a leak. So
   * everything that can use or close the response must keep the handle alive, also for the length
   * of a call on it, or be reported by {@link #escape}.
   *
   * @param libraryPackage a thread with a frame in this package is using such a handle
   */
  public final void watch(Object handle, Reclaim reclaim, String libraryPackage) {
    ticket.watch(handle, reclaim::run, libraryPackage);
  }

  /** The application may have got an object that uses the socket without the watched handle. */
  public final void tether(Object part) {
    ticket.tether(part);
  }

  /** The application can reach the socket in a way that cannot be watched: no proof from now. */
  public final void escape() {
    ticket.escape();
  }

  public final void succeed() {
    ending();
    ticket.succeed();
  }

  /** Ends it in a way that may be a sign of an outage. */
  public final void fail() {
    ending();
    ticket.fail();
  }

  /** Ends it in a way that says nothing about the origin. One that is waiting is never sent. */
  public final void abandon() {
    ending();
    ticket.close();
  }

  void ending() {}
}
