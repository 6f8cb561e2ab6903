package dev.sluice.http.apache;

import dev.sluice.gate.Permit;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One lease of a connection, from the request for it to its release. It may be ended twice. */
final class Lease {
  private final Pool pool;
  private final Object route;
  private final boolean capped;
  private final Ticket ticket;
  private final Terms terms;

  /** Taken from the pool's gates without waiting, and so unknown to the ticket. */
  private final List<Permit> passed;

  private volatile boolean answered;
  private volatile boolean escaped;
  private volatile @Nullable Runnable onShutDown;

  Lease(Pool pool, Object route, boolean capped, Ticket ticket, Terms terms, List<Permit> passed) {
    this.pool = pool;
    this.route = route;
    this.capped = capped;
    this.ticket = ticket;
    this.terms = terms;
    this.passed = passed;
  }

  /** What a manager itself throws at a call that comes after its end. */
  static IllegalStateException shutDownFailure() {
    return new IllegalStateException("Connection pool shut down");
  }

  Ticket ticket() {
    return ticket;
  }

  Terms terms() {
    return terms;
  }

  /** Given no route, whether it is waiting at all. */
  boolean isWaitingFor(@Nullable Object wanted) {
    return !ticket.isOpen() && !ticket.isClosed() && (wanted == null || wanted.equals(route));
  }

  /** Response headers or part of a body arrived. */
  void progressed() {
    if (!answered) {
      answered = true;
    }
    if (ticket.isOpen()) {
      ticket.progressed();
    }
  }

  boolean wasAnswered() {
    return answered;
  }

  /** The application can use the socket without the client, so no leak can be proven. */
  void escape() {
    escaped = true;
    ticket.escape();
  }

  boolean hasEscaped() {
    return escaped;
  }

  boolean isShutDown() {
    return pool.isShutDown();
  }

  /** For a call that waits without a thread. The action may run more than once. */
  void onShutDown(Runnable action) {
    onShutDown = action;
    if (pool.isShutDown()) {
      action.run();
    }
  }

  void shutDown() {
    Runnable action = onShutDown;
    abandon();
    if (action != null) {
      action.run();
    }
  }

  void succeed() {
    ticket.succeed();
    abandon();
  }

  void fail() {
    ticket.fail();
    abandon();
  }

  /** Ends the lease in a way that says nothing about the origin. */
  void abandon() {
    ticket.close();
    if (pool.remove(this, capped ? route : null)) {
      passed.forEach(Permit::release);
    }
  }
}
