package dev.sluice.http.jdk;

import static java.util.Objects.requireNonNull;

import dev.sluice.http.CallersLoader;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Policy;
import dev.sluice.support.Background;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpTimeoutException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One call of the JDK's client, with all its redirects.
 *
 * <p>The client starts an exchange by giving a task to an executor. A call that must wait keeps
 * that task until it is admitted, so it holds no thread. The caller of {@code send} is parked
 * anyway, and runs the task itself as it always does, with its thread-locals in place.
 *
 * <p>The client keeps this object alive for as long as the socket is open, so it must never point
 * at the future or response that the application is given.
 */
final class Call<T> implements BodyHandler<T> {
  private static final Member.Field EXECUTOR = Member.field("executor");
  private static final Member.Field DELEGATE = Member.field("delegate");
  private static final Member.Method CANCEL = Member.overload("cancel", "IOException");

  /** Who made the call, to where, and whether by {@code send}. */
  record Sender(Link link, URI uri, boolean blocking) {}

  private final BodyHandler<T> handler;
  private final Ticket ticket;
  private final Terms terms;
  private final Sender sender;
  private final long arrived;
  private volatile @Nullable Deferred deferred;
  private volatile boolean sawHttp2;
  private volatile boolean hasConnected;

  Call(BodyHandler<T> handler, Ticket ticket, Terms terms, Sender sender) {
    this.handler = handler;
    this.ticket = ticket;
    this.terms = terms;
    this.sender = sender;
    arrived = ticket.since();
  }

  /** The executor that the client was built with, or its own. */
  static Executor executorOf(Object exchange) {
    return (Executor) DELEGATE.get(EXECUTOR.get(exchange));
  }

  /** The headers of the final response have arrived. */
  @Override
  public BodySubscriber<T> apply(HttpResponse.ResponseInfo response) {
    ticket.progressed();
    disarm();
    BodySubscriber<T> subscriber = requireNonNull(handler.apply(response));
    try {
      if (!sawHttp2
          && !terms.caps().isEmpty()
          && response.version() == HttpClient.Version.HTTP_1_1) {
        sender.link.setStreams(Integer.MAX_VALUE); // Each call now has a connection of its own.
      }
      return new WatchedSubscriber<>(subscriber, ticket);
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
      ticket.close();
      return subscriber;
    }
  }

  /** The first argument is the executor that the exchange is to start on. */
  Hook.@Nullable Exit start(Object exchange, @Nullable Object[] arguments) {
    if (ticket.tryAdmit(terms)) {
      return null;
    }
    Deferred waiting = new Deferred(exchange);
    deferred = waiting;
    arguments[0] = waiting;
    return waiting;
  }

  /** Returns the future for the application. */
  @Nullable Object sent(@Nullable Object result, @Nullable Throwable thrown) {
    try {
      return follow(result);
    } finally {
      Deferred waiting = deferred;
      if (waiting != null && sender.blocking) {
        waiting.endHandOff();
      }
    }
  }

  @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"})
  private @Nullable Object follow(@Nullable Object result) {
    if (result == null) {
      ticket.close();
      return null;
    }
    CompletableFuture<HttpResponse<T>> inner = (CompletableFuture<HttpResponse<T>>) result;
    // Of the client's own class, so cancelling it, or any stage made from it, stops the exchange.
    CompletableFuture<HttpResponse<T>> outer = inner.newIncompleteFuture();
    inner.whenComplete(
        (response, failure) -> {
          if (failure == null) {
            outer.complete(handOver(response));
          } else {
            ticket.fail(); // A timeout, a cancel or a throwing handler tells no subscriber.
            disarm();
            outer.completeExceptionally(failure);
          }
        });
    Deferred waiting = deferred;
    if (waiting != null) {
      // The application may end the future itself, as orTimeout does.
      outer.whenComplete((response, failure) -> withdraw());
      if (sender.blocking) {
        waiting.awaitHandOff(outer);
      }
    }
    return outer;
  }

  /** A later exchange may be a redirect's, with another origin. */
  void connected(Object protocolExchange) throws ClassNotFoundException {
    boolean first = !hasConnected;
    hasConnected = true;
    try {
      // The origin's address may change, so the keys are learnt anew while they matter.
      if (first && (!sender.link.hasKeys() || ticket.resource().account().isTight())) {
        sender.link.learnKeys(protocolExchange);
      }
    } finally {
      ticket.connected();
    }
  }

  /** A request of this call found an HTTP/2 connection. After a redirect it is another origin's. */
  void sawStreamLimit(URI uri, int streams) {
    if (uri.equals(sender.uri) && ticket.resource().policy().limit() != Policy.UNLIMITED) {
      sawHttp2 = true;
      sender.link.setStreams(streams);
    }
  }

  /** When the call will have waited for as long as {@code max-wait} allows. */
  long endOfWait() {
    long most = ticket.resource().policy().maxWaitNanos();
    return most == Policy.AUTO ? Long.MAX_VALUE : Clock.after(arrived, most);
  }

  /** Takes the call out of line, if it is still there, so that it is never sent. */
  void withdraw() {
    Deferred waiting = deferred;
    if (waiting != null && ticket.withdraw()) {
      // Not on this thread, which may be about to mark the application's future as cancelled.
      Background.dispatch(() -> waiting.fail(new CancellationException("Request cancelled")));
    }
  }

  private void disarm() {
    Deferred waiting = deferred;
    if (waiting != null) {
      waiting.disarm();
    }
  }

  private HttpResponse<T> handOver(HttpResponse<T> response) {
    if (!ticket.isOpen()) {
      return response;
    }
    try {
      ticket.handOver();
      return WatchedResponse.ifStreaming(response, handler, ticket);
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
      return response;
    }
  }

  /** An exchange that is ready to start, but has no permit yet. */
  private final class Deferred implements Executor, Hook.Exit, Admission.Callback {
    private final Object exchange;
    private final Runnable submission;
    private final CallersLoader loader = new CallersLoader();

    /** Gives the task to a caller that waits for it. Null once the caller has stopped waiting. */
    private final CompletableFuture<@Nullable Runnable> handOff = new CompletableFuture<>();

    private volatile @Nullable Runnable task;
    private volatile @Nullable CompletableFuture<?> response;
    private volatile @Nullable Future<?> timer;

    Deferred(Object exchange) {
      this.exchange = exchange;
      Executor clientsExecutor = executorOf(exchange);
      submission = () -> clientsExecutor.execute(requireNonNull(task));
    }

    @Override
    public void execute(Runnable start) {
      task = start;
    }

    @Override
    public @Nullable Object exit(@Nullable Object result, @Nullable Throwable thrown) {
      if (result instanceof CompletableFuture<?> future) {
        response = future;
        ticket.admitLater(terms, this);
      }
      return result;
    }

    @Override
    public void admitted(long waitedNanos) {
      try {
        if (terms.timeoutNanos() != Long.MAX_VALUE) {
          // The client's own timer starts only now, and would allow the whole timeout again.
          timer = Background.after(terms.timeoutNanos() - waitedNanos, this::timeOut);
        }
      } catch (RuntimeException | Error noThread) {
        Faults.report(noThread);
      }
      if (!sender.blocking || !handOff.complete(task)) {
        submit();
      }
      task = null;
    }

    /** An interrupt stays set, so that {@code send} cancels the call and throws. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void awaitHandOff(CompletableFuture<?> outcome) {
      outcome.whenComplete((response, failure) -> handOff.complete(null));
      try {
        handOff.get();
      } catch (InterruptedException | ExecutionException interrupted) {
        Thread.currentThread().interrupt();
      }
    }

    /** Starts the exchange here if it has been admitted, and else leaves that to the executor. */
    void endHandOff() {
      handOff.complete(null);
      Runnable start = handOff.getNow(null);
      handOff.obtrudeValue(null);
      if (start != null) {
        start.run();
      }
    }

    private void submit() {
      try {
        loader.run(submission);
      } catch (RuntimeException | Error notTaken) {
        fail(new IOException("The client's executor did not accept the call", notTaken));
      }
    }

    @Override
    public void rejected(Rejection rejection) {
      fail(new HttpTimeoutException(rejection.getMessage()));
    }

    void fail(Throwable cause) {
      requireNonNull(response).completeExceptionally(cause);
    }

    void disarm() {
      Future<?> armed = timer;
      if (armed != null) {
        armed.cancel(false);
      }
    }

    private void timeOut() {
      try {
        CANCEL.call(exchange, new HttpTimeoutException("request timed out"));
      } catch (Exception fault) {
        Faults.report(fault);
      }
    }
  }
}
