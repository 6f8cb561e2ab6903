package dev.sluice.http.reactor;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import dev.sluice.http.CallersLoader;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request, from asking for a connection to the end of its response.
 *
 * <p>Two signals are sure to come. Until the headers, the sink that awaits them is disposed of,
 * whether by an error or a cancel. After them, the connection's use terminates. Both come after the
 * application has been told, so the usual endings are also caught earlier: the application's next
 * call, or the client's own redirect, then finds the permit free.
 */
final class Attempt implements InvocationHandler {
  private static final Member.Method CREATE = Member.method("create", 1);
  private static final Member.Method THEN = Member.method("then", 1);
  private static final Member.Method DO_ON_ERROR = Member.method("doOnError", 1);
  private static final Member.Method SUBSCRIBE = Member.method("subscribe", 3);
  private static final Member.Method ON_DISPOSE = Member.method("onDispose", 1);
  private static final Member.Method ON_TERMINATE = Member.method("onTerminate", 0);
  private static final Member.Method SUCCESS = Member.method("success", 0);
  private static final Member.Method ERROR = Member.method("error", 1);

  private final Ticket ticket;
  private final Pool pool;
  private final Object observer;
  private final IdentityTable<Attempt> byOperations;
  private final AtomicBoolean inLine = new AtomicBoolean();
  private volatile @Nullable Object operations;
  private volatile boolean answered;

  Attempt(Ticket ticket, Pool pool, Object observer, IdentityTable<Attempt> byOperations) {
    this.ticket = ticket;
    this.pool = pool;
    this.observer = observer;
    this.byOperations = byOperations;
  }

  /** Returns the observer to give the provider, in place of the client's. */
  Object listen(Copy copy, Object responseSink) {
    Object listener = copy.listener(this);
    ON_DISPOSE.get(responseSink, listener);
    return listener;
  }

  /** Returns the {@code Mono} of the connection, put off until the call is admitted. */
  Object admit(Object connection, Copy copy, Object config, Object responseSink) throws Exception {
    try {
      Object watched = DO_ON_ERROR.get(connection, (Consumer<Object>) error -> ticket.fail());
      if (ticket.tryAdmit(pool.terms())) {
        return watched;
      }
      Consumer<Object> queue = turn -> queue(new Turn(turn, copy));
      return THEN.get(
          CREATE.get(connection, queue), copy.keepObservation(watched, config, responseSink));
    } catch (Exception | Error fault) {
      ticket.close();
      throw fault;
    }
  }

  Pool pool() {
    return pool;
  }

  void progressed() {
    ticket.progressed();
  }

  /** The pool gets its connection back only after the application has heard of the end. */
  Hook.Exit receiveLast() {
    List<Gate> caps = pool.terms().caps();
    Permit slot = caps.isEmpty() || pool.isMultiplexed() ? null : caps.get(0).overdraw();
    ticket.succeed();
    forget();
    return Hook.Exit.always(
        () -> {
          if (slot != null) {
            slot.release();
          }
          ticket.resource().account().socketFreed();
        });
  }

  /** Serves as the connection's observer and as the response sink's {@code Disposable}. */
  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "dispose" -> {
        if (!answered) {
          end();
        }
        return null;
      }
      case "isDisposed" -> {
        return ticket.isClosed();
      }
      case "equals" -> {
        return proxy == arguments[0];
      }
      case "then" -> {
        // An HTTP/2 stream's observer is made this way, and must still begin with this one.
        return InvocationHandler.invokeDefault(proxy, method, arguments);
      }
      case "onStateChange" -> Faults.contain(() -> changed(arguments[0], arguments[1].toString()));
      case "onUncaughtException" -> ticket.fail();
      default -> {}
    }
    try {
      return method.invoke(observer, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private void changed(Object connection, String state) {
    switch (state) {
      case "[request_prepared]" -> {
        ticket.connected();
        if (pool.isMultiplexed()) {
          ticket.leaveCaps();
        }
        follow(connection);
      }
      case "[response_received]" -> {
        ticket.progressed();
        follow(connection); // After an upgrade to HTTP/2, another object reads the response.
        SUBSCRIBE.get(ON_TERMINATE.get(connection), null, null, (Runnable) this::end);
        answered = true;
      }
      case "[response_incomplete]" -> ticket.fail();
      default -> {}
    }
  }

  private void follow(Object connection) {
    if (connection != operations) {
      forget();
      operations = connection;
      byOperations.put(connection, this);
      if (ticket.isClosed()) {
        forget();
      }
    }
  }

  private void queue(Turn turn) {
    pool.waiting().incrementAndGet();
    inLine.set(true);
    ticket.admitLater(pool.terms(), turn);
    if (ticket.isClosed()) {
      leaveLine();
    }
  }

  private void leaveLine() {
    if (inLine.get() && inLine.compareAndSet(true, false)) {
      pool.waiting().decrementAndGet();
    }
  }

  private void end() {
    ticket.close();
    leaveLine();
    forget();
  }

  private void forget() {
    Object followed = operations;
    if (followed != null) {
      byOperations.remove(followed, this);
    }
  }

  /** A wait. Completing its sink subscribes to the connection, with the subscriber's context. */
  private final class Turn implements Admission.Callback {
    private final Object sink;
    private final Copy copy;
    private final long start = System.nanoTime();
    private final CallersLoader loader = new CallersLoader();

    Turn(Object sink, Copy copy) {
      this.sink = sink;
      this.copy = copy;
    }

    @Override
    public void admitted(long waitedNanos) {
      stop(true);
      signal(SUCCESS);
    }

    @Override
    public void rejected(Rejection rejection) {
      try {
        Duration waited = stop(false);
        signal(ERROR, copy.exception(rejection, ticket.resource().waiting(), waited));
      } catch (ReflectiveOperationException fault) {
        Faults.report(fault);
        signal(SUCCESS);
      }
    }

    private Duration stop(boolean admitted) {
      leaveLine();
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      Faults.contain(() -> pool.recordWait(waited, admitted));
      return waited;
    }

    private void signal(Member.Method signal, Object... arguments) {
      loader.run(
          () -> {
            try {
              signal.call(sink, arguments);
            } catch (Exception fault) {
              end();
              Faults.report(fault);
            }
          });
    }
  }
}
