package dev.sluice.http.apache;

import static java.util.Objects.requireNonNull;

import dev.sluice.gate.Refusal;
import dev.sluice.http.Nesting;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Terms;
import dev.sluice.support.Faults;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a classic client's request for a lease, which has {@code get} and {@code cancel}.
 * The manager sees the request only once it is admitted. Since the wait is inside {@code get}, the
 * client's own code connects it to {@code abort}, and turns each failure into its usual exception.
 */
final class BlockingRequest implements InvocationHandler {
  private static final Member.Method CANCEL = Member.method("cancel", 0);
  private static final Member.Method OF_MILLIS = Member.method("ofMilliseconds", 1);
  private static final Member.Method MILLIS = Member.method("toMilliseconds", 0);

  private final Managers managers;
  private final Original original;
  private final Object manager;
  private final @Nullable Object[] request;
  private final Object route;

  // Guarded by this.
  private boolean cancelled;
  private @Nullable Lease waiting;
  private @Nullable Object real;

  private BlockingRequest(
      Managers managers,
      Original original,
      Object manager,
      @Nullable Object[] request,
      Object route) {
    this.managers = managers;
    this.original = original;
    this.manager = manager;
    this.request = request;
    this.route = route;
  }

  /** The hook for the manager's method, which takes the route as that argument. */
  static Hook.Around hook(Managers managers, Original original, int routeIndex) {
    return (manager, arguments) -> {
      Object route = arguments[routeIndex];
      if (Original.isPassing(manager) || route == null) {
        return null;
      }
      Object standIn =
          Tap.implement(
              original.type(manager).returnType(),
              new BlockingRequest(managers, original, manager, arguments, route));
      return (Hook.Skip) (none, thrown) -> standIn;
    };
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    return switch (method.getName()) {
      case "get" -> get(method, requireNonNull(arguments));
      case "cancel" -> cancel();
      default -> Tap.answerForObject(proxy, method, arguments);
    };
  }

  private @Nullable Object get(Method get, Object[] timeout) throws Throwable {
    Object made;
    synchronized (this) {
      made = real;
    }
    if (made != null) {
      return Tap.forward(made, get, timeout);
    }
    Lease lease = admit(get, timeout);
    Object connection = null;
    try {
      connection = Tap.forward(pass(), get, timeout);
      return connection;
    } finally {
      settle(lease, connection);
    }
  }

  /** Returns null to let the call through unguarded. May shorten the timeout. */
  private @Nullable Lease admit(Method get, Object[] timeout) throws Exception {
    Lease lease = null;
    boolean admitted = false;
    Rejection rejection;
    try {
      long millis = millis(timeout);
      Terms terms = Managers.terms(millis, ConnectTimeouts.millis(manager, route));
      Object state = request[request.length - 1];
      lease = managers.begin(manager, route, state, terms, true);
      if (lease != null && enterLine(lease)) {
        Nesting.exemptIfNested(lease.ticket(), BlockingRequest::runsACall);
        long waited = TimeUnit.NANOSECONDS.toMillis(lease.ticket().admit(lease.terms()));
        if (millis > 0 && waited > 0 && !lease.ticket().mayOutwait()) {
          setMillis(timeout, Math.max(1, millis - waited));
        }
        admitted = true;
      }
      return admitted ? lease : null;
    } catch (Rejection refused) {
      rejection = refused;
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
      return null;
    } finally {
      if (lease != null && !admitted) {
        lease.abandon();
      }
    }
    if (rejection.reason() != Refusal.CLOSED) {
      throw timeoutOf(get, rejection.getMessage());
    }
    throw requireNonNull(lease).isShutDown() ? Lease.shutDownFailure() : cancellation();
  }

  private synchronized boolean enterLine(Lease lease) {
    waiting = lease;
    return !cancelled;
  }

  /** Makes the real request. */
  private Object pass() throws Throwable {
    synchronized (this) {
      waiting = null;
      if (cancelled) {
        throw cancellation();
      }
    }
    Object made = original.call(manager, request);
    boolean late;
    synchronized (this) {
      real = made;
      late = cancelled;
    }
    if (late) {
      CANCEL.call(made);
    }
    return made;
  }

  private void settle(@Nullable Lease lease, @Nullable Object connection) {
    if (lease != null && connection == null) {
      lease.abandon();
    } else if (lease != null && connection != null) {
      Faults.contain(() -> managers.granted(lease, connection));
    }
  }

  private boolean cancel() throws Exception {
    Lease queued;
    Object made;
    synchronized (this) {
      cancelled = true;
      queued = waiting;
      made = real;
    }
    if (queued != null) {
      queued.abandon();
    }
    return made == null || Boolean.TRUE.equals(CANCEL.call(made));
  }

  /** Version 4 takes an amount and a unit, version 5 an object. */
  private static long millis(Object[] timeout) {
    return timeout.length == 2 && timeout[1] instanceof TimeUnit unit
        ? unit.toMillis((Long) timeout[0])
        : timeout.length == 1 && timeout[0] != null ? (Long) MILLIS.get(timeout[0]) : 0;
  }

  private static void setMillis(Object[] timeout, long millis) {
    if (timeout.length == 2) {
      timeout[0] = millis;
      timeout[1] = TimeUnit.MILLISECONDS;
    } else {
      timeout[0] = OF_MILLIS.get(timeout[0], millis);
    }
  }

  /** Of the class that {@code get} declares for a timeout. */
  private static Exception timeoutOf(Method get, String message)
      throws ReflectiveOperationException {
    return Arrays.stream(get.getExceptionTypes())
        .filter(type -> type.getName().endsWith("TimeoutException"))
        .findFirst()
        .orElseThrow()
        .asSubclass(Exception.class)
        .getConstructor(String.class)
        .newInstance(message);
  }

  private static ExecutionException cancellation() {
    return new ExecutionException(new CancellationException("Operation aborted"));
  }

  private static boolean runsACall(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return (type.endsWith(".InternalHttpClient") || type.endsWith(".MinimalHttpClient"))
        && frame.getMethodName().equals("doExecute");
  }
}
