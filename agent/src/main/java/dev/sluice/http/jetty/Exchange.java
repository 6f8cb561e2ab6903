package dev.sluice.http.jetty;

import dev.sluice.gate.Refusal;
import dev.sluice.http.CallersLoader;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response. One that must wait is kept from its destination, and to the
 * application it looks queued there: its timeout runs, its listeners hear that it is queued, and
 * aborting it tells them at once.
 */
final class Exchange implements Admission.Callback {
  private static final Member.Method START_TIMEOUT = Member.method("sent", 0);
  private static final Member.Method DEADLINE = Member.method("getTimeoutNanoTime", 0);
  private static final Member.Method ABORT_CAUSE = Member.method("getAbortCause", 0);
  private static final Member.Method ABORT = Member.method("abort", 1);
  private static final Member.Method NOTIFY_QUEUED = Member.method("notifyQueued", 0);
  private static final Member.Method SEND = Member.overload("send", "HttpExchange");
  private static final Member.Method CLIENT = Member.method("getHttpClient", 0);
  private static final Member.Method EXECUTOR = Member.method("getExecutor", 0);
  private static final Member.Method IS_RUNNING = Member.method("isRunning", 0);
  private static final int UNCONNECTED = 0;
  private static final int CONNECTED = 1;
  private static final int ENDED = 2;

  /** The call that this thread is giving to its destination, after a wait. */
  private static final ThreadLocal<@Nullable Exchange> RESUMING = new ThreadLocal<>();

  private final Object exchange;
  private final Object request;
  private final Object jettysDestination;
  private final Destination destination;
  private final Ticket ticket;
  private final CallersLoader loader = new CallersLoader();
  private final IdentityTable<Exchange> running;
  private final AtomicInteger connection = new AtomicInteger(UNCONNECTED);

  Exchange(
      Object exchange,
      Object request,
      Object jettysDestination,
      Destination destination,
      Ticket ticket,
      IdentityTable<Exchange> running) {
    this.exchange = exchange;
    this.request = request;
    this.jettysDestination = jettysDestination;
    this.destination = destination;
    this.ticket = ticket;
    this.running = running;
  }

  static boolean isResumed(Object exchange) {
    Exchange resuming = RESUMING.get();
    return resuming != null && resuming.exchange == exchange;
  }

  /** The listeners of a call that waited have heard already. */
  static Hook.@Nullable Exit notifyQueuedOnce(Object request, @Nullable Object[] arguments) {
    Exchange resuming = RESUMING.get();
    return resuming != null && resuming.request == request ? (Hook.Skip) (none, not) -> none : null;
  }

  Ticket ticket() {
    return ticket;
  }

  /** Returns whether Jetty may go on with the request now. */
  boolean start() throws Exception {
    running.put(exchange, this);
    // Jetty fails a request that was aborted before it was sent, and sends nothing.
    if (ABORT_CAUSE.call(request) != null) {
      end(Ticket::close);
      return true;
    }
    if (ticket.tryAdmit(destination.terms())) {
      return true;
    }
    START_TIMEOUT.call(request);
    long deadline = (Long) DEADLINE.get(request);
    Terms terms = destination.terms();
    if (deadline != Long.MAX_VALUE) {
      terms = terms.withTimeout(Math.max(0, deadline - System.nanoTime()));
    }
    destination.waiting().add(this);
    if (ticket.isClosed()) {
      destination.waiting().remove(this);
    } else if (!(Boolean) IS_RUNNING.get(CLIENT.get(jettysDestination))) {
      end(Ticket::close);
      return true;
    }
    NOTIFY_QUEUED.call(request); // On the caller's thread, where tracing takes its parent span.
    ticket.admitLater(terms, this);
    return false;
  }

  void end(Consumer<Ticket> how) {
    if (connection.getAndSet(ENDED) == CONNECTED) {
      destination.connected().decrementAndGet();
    }
    how.accept(ticket);
    running.remove(exchange);
    destination.waiting().remove(this);
  }

  void connected() {
    if (connection.compareAndSet(UNCONNECTED, CONNECTED)) {
      destination.connected().incrementAndGet();
    }
    destination.chargeTo(ticket.resource().account());
    ticket.connected();
    if (!destination.capsWholeCalls()) {
      ticket.leaveCaps();
    }
  }

  void abortIfWaiting(Throwable cause) {
    if (ticket.withdraw()) {
      abort(cause);
    }
  }

  @Override
  public void admitted(long waitedNanos) {
    try {
      loader.run(() -> executor().execute(this::resume));
    } catch (RuntimeException | Error notTaken) {
      abort(notTaken);
    }
  }

  @Override
  public void rejected(Rejection rejection) {
    Exception cause =
        rejection.reason() == Refusal.QUEUE_FULL
            ? new RejectedExecutionException(rejection.getMessage())
            : new TimeoutException(rejection.getMessage());
    try {
      loader.run(() -> executor().execute(() -> abort(cause)));
    } catch (RuntimeException | Error notTaken) {
      abort(cause);
    }
  }

  /** Sending and aborting run the application's listeners, which may block. */
  private Executor executor() {
    return (Executor) EXECUTOR.get(CLIENT.get(jettysDestination));
  }

  private void resume() {
    RESUMING.set(this);
    try {
      if (!ticket.isClosed()) {
        SEND.call(jettysDestination, exchange);
      }
    } catch (Exception | Error failure) {
      abort(failure);
    } finally {
      RESUMING.remove();
      destination.waiting().remove(this);
    }
  }

  private void abort(Throwable cause) {
    try {
      ABORT.call(request, cause);
    } catch (Exception fault) {
      Faults.report(fault);
    } finally {
      end(Ticket::close);
    }
  }
}
