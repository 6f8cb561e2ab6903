package dev.sluice.http.okhttp;

import dev.sluice.alert.CallSite;
import dev.sluice.gate.Refusal;
import dev.sluice.http.Nesting;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.support.Faults;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ticket of one OkHttp call.
 *
 * <p>It is taken when the call turns to the network, so a cache hit takes none, and a request that
 * an interceptor sends elsewhere counts where it goes. It then lasts as long as the call keeps its
 * connection: through retries and follow-ups, and, on a redirect to another origin, until that
 * origin has admitted the call. An enqueued call may get its first ticket earlier; see {@link
 * Deferred}.
 *
 * <p>This object points at OkHttp's call only while that is queued or running its interceptors.
 */
final class Call {
  private static final Member.Field OUTER = Member.field("this$0");
  private static final Member.Field ORIGINAL_REQUEST = Member.field("originalRequest");
  private static final Member.Field CLIENT = Member.field("client");
  private static final Member.Field IS_DUPLEX = Member.field("isDuplex");
  static final Member.Field COMPLETED = Member.field("completed");
  private static final Member.Method IS_CANCELED = Member.method("isCanceled", 0);
  private static final Member.Method DETACH = Member.method("detachWithViolence", 0);
  private static final Member.Method CONNECT_MILLIS = Member.method("connectTimeoutMillis", 0);
  private static final Member.Method REQUEST = Member.method("request", 0);

  private final Resources resources;
  private final @Nullable CallSite enqueuedAt;
  private volatile CallTimeout timeout;
  private volatile @Nullable Ticket ticket;

  /** The ticket that the running call is parked for. */
  private volatile @Nullable Ticket awaited;

  private volatile @Nullable Deferred deferred;
  private volatile @Nullable Rejection earlyRefusal;
  private volatile @Nullable IOException refusal;
  private volatile boolean dispatched;
  private volatile boolean hasConnected;
  private volatile boolean escaped;

  // Guarded by this, since an interceptor may have the body read on another thread.
  private @Nullable Object openBody;
  private boolean returned;

  Call(Resources resources, Object realCall, @Nullable CallSite enqueuedAt) {
    this.resources = resources;
    this.enqueuedAt = enqueuedAt;
    timeout = new CallTimeout(realCall);
  }

  boolean isFirstDispatch() {
    boolean first = !dispatched;
    dispatched = true;
    return first;
  }

  /** Takes an enqueued call's ticket. Returns true if the call must wait, and will be resumed. */
  boolean defer(Object realCall, Supplier<Deferred> makeDeferred) {
    timeout = new CallTimeout(realCall);
    Ticket first =
        resources.ticket(Kind.HTTP, Connections.originOf(ORIGINAL_REQUEST.get(realCall)));
    ticket = first;
    Terms terms = terms(realCall, CLIENT.get(realCall), first);
    if (first.tryAdmit(terms)) {
      return false;
    }
    Deferred waiting = makeDeferred.get();
    deferred = waiting;
    try {
      waiting.queue(first, terms);
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
      first.close();
      waiting.resumeSoon();
    }
    if (isCanceled(realCall)) {
      cancelled();
    }
    return true;
  }

  void admittedLate(Object realCall) {
    timeout.chargeWaitTo(realCall);
  }

  void refusedEarly(Rejection rejection) {
    earlyRefusal = rejection;
  }

  void resumed() {
    deferred = null;
  }

  /** An executor's thread runs an enqueued call, and then its callback. */
  Hook.Exit run(Object realCall) {
    timeout = new CallTimeout(realCall);
    Ticket early = ticket;
    if (early != null && early.isOpen()) {
      early.adopt();
      nameSite(early);
    }
    return Hook.Exit.always(
        () -> {
          Ticket last = ticket;
          if (last != null) {
            last.disown();
          }
        });
  }

  /** The call is about to find a connection for the chain's request, and to send it. */
  Hook.Exit connect(Object realCall, Object chain) {
    String origin = Connections.originOf(REQUEST.get(chain));
    Ticket held = ticket;
    boolean same = held != null && held.resource().name().equals(origin);
    Rejection early = earlyRefusal;
    earlyRefusal = null;
    if (same && early != null) {
      throw refuse(early);
    }
    Ticket current = held != null && same && held.isOpen() ? held : admit(realCall, chain, origin);
    synchronized (this) {
      openBody = null;
    }
    return (exchange, thrown) -> {
      if (thrown == null) {
        hasConnected = true;
        current.connected();
      }
      return exchange;
    };
  }

  void bodyOpened(Object body) {
    if (!(Boolean) COMPLETED.get(body)) { // An empty one is complete already.
      synchronized (this) {
        openBody = returned ? null : body;
      }
    }
    bodyRead();
  }

  void bodyRead() {
    Ticket current = ticket;
    if (current != null && current.isOpen()) {
      current.adopt();
      current.progressed();
    }
  }

  /** Until the interceptors are done, the call keeps its connection for a follow-up. */
  void bodyEnded(Object body, boolean failed) {
    synchronized (this) {
      if (!returned) {
        openBody = openBody == body ? null : openBody;
        return;
      }
    }
    end(failed);
  }

  /** The interceptors are done. A body that is still open is now the application's to close. */
  void returned(boolean threw) {
    Object body;
    synchronized (this) {
      returned = true;
      body = openBody;
      openBody = null;
    }
    Ticket current = ticket;
    if (body == null || current == null) {
      end(threw);
      return;
    }
    Object exchange = OUTER.get(body);
    // The request of a duplex call may still be written when its response has been dropped.
    if (!(Boolean) IS_DUPLEX.get(exchange)) {
      current.watch(body, () -> DETACH.call(exchange));
    }
    if (escaped) {
      current.escape();
    }
  }

  /** The application can use the socket without the body, so no leak can be proven. */
  void escape() {
    escaped = true;
    Ticket current = ticket;
    if (current != null) {
      current.escape();
    }
  }

  /** OkHttp has closed the socket, but would end the call only if its body were used again. */
  void cancelled() {
    Ticket waiting = awaited;
    // A call that its own timer cancels is about to be refused, with the reason and an alert.
    if (waiting != null && timeout.remaining() > 0) {
      waiting.close();
    }
    Ticket current = ticket;
    if (current != null) {
      current.close();
    }
    Deferred queued = deferred;
    if (queued != null) {
      queued.resumeSoon();
    }
  }

  void end(boolean failed) {
    Ticket current = ticket;
    if (current == null) {
      return;
    }
    if (failed) {
      current.fail();
    } else if (hasConnected) {
      current.succeed();
    } else {
      current.close();
    }
  }

  boolean wasRefusedWith(@Nullable Object failure) {
    return failure != null && failure == refusal;
  }

  private Ticket admit(Object realCall, Object chain, String origin) {
    Ticket previous = ticket;
    if (previous != null && !hasConnected) {
      previous.close();
    }
    Ticket next = resources.ticket(Kind.HTTP, origin);
    awaited = next;
    try {
      if (isCanceled(realCall)) {
        throw new Raise(new IOException("Canceled"));
      }
      Nesting.exemptIfNested(next, Call::runsACall);
      next.admit(terms(realCall, chain, next));
      nameSite(next);
      ticket = next;
      if (previous != null) {
        previous.succeed();
      }
      return next;
    } catch (Rejection rejection) {
      throw rejection.reason() == Refusal.CLOSED
          ? new Raise(new IOException("Canceled"))
          : refuse(rejection);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Raise(
          new InterruptedIOException("Sluice: interrupted while waiting for " + origin));
    } finally {
      awaited = null;
      if (ticket != next) {
        next.close();
      }
    }
  }

  private Raise refuse(Rejection rejection) {
    IOException exception = new InterruptedIOException(rejection.getMessage());
    refusal = exception;
    return new Raise(exception);
  }

  /** The settings are the client's, or the chain's, where an interceptor may have changed them. */
  private Terms terms(Object realCall, Object settings, Ticket arriving) {
    return Terms.DEFAULT
        .withTimeout(timeout.remaining())
        .withConnectMillis((Integer) CONNECT_MILLIS.get(settings))
        .withSockets(new Connections(realCall, arriving.resource().name()));
  }

  private void nameSite(Ticket admitted) {
    if (enqueuedAt != null) {
      admitted.madeAt(enqueuedAt);
    }
  }

  private static boolean isCanceled(Object realCall) {
    return (Boolean) IS_CANCELED.get(realCall);
  }

  private static boolean runsACall(StackWalker.StackFrame frame) {
    return frame.getClassName().endsWith(".RealCall")
        && frame.getMethodName().startsWith("getResponseWithInterceptorChain");
  }
}
