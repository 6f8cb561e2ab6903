package dev.sluice.http.apache;

import dev.sluice.http.CallersLoader;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Terms;
import dev.sluice.support.Background;
import dev.sluice.support.Faults;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An asynchronous client's request for a lease. One that must wait is kept from the manager, and
 * this object stands in for the manager's future, so no thread waits with it.
 */
final class AsyncRequest extends CompletableFuture<Object> implements Admission.Callback {
  private static final Member.Method FAILED = Member.method("failed", 1);
  private static final Member.Method CANCELLED = Member.method("cancelled", 0);

  private final Managers managers;
  private final Original original;
  private final Object manager;
  private final @Nullable Object[] request;
  private final Lease lease;
  private final Function<String, Exception> timeout;
  private final Object callback;
  private final CallersLoader loader = new CallersLoader();

  /** Set by the first of admission, refusal, cancel and shutdown. */
  private final AtomicBoolean decided = new AtomicBoolean();

  private volatile boolean granted;
  private volatile boolean cancelWanted;
  private volatile @Nullable Future<?> real;

  private AsyncRequest(
      Managers managers,
      Original original,
      Object manager,
      @Nullable Object[] request,
      Lease lease,
      Function<String, Exception> timeout) {
    this.managers = managers;
    this.original = original;
    this.manager = manager;
    this.request = request;
    this.lease = lease;
    this.timeout = timeout;
    int last = request.length - 1;
    callback =
        Tap.on(
            original.type(manager).lastParameterType(),
            request[last],
            (method, outcome) -> heard(outcome));
    request[last] = callback;
  }

  /**
   * Admits or queues a request, from the hook of the manager's method.
   *
   * @param request that method's arguments; the last, a callback, is replaced
   * @param timeout makes the exception for a refusal from its message
   */
  static Hook.@Nullable Exit start(
      Managers managers,
      Original original,
      Object manager,
      @Nullable Object[] request,
      Object route,
      @Nullable Object state,
      Terms terms,
      Function<String, Exception> timeout) {
    Lease lease = managers.begin(manager, route, state, terms, false);
    if (lease == null) {
      return null;
    }
    try {
      return new AsyncRequest(managers, original, manager, request, lease, timeout).admit();
    } catch (RuntimeException | Error fault) {
      lease.abandon();
      throw fault;
    }
  }

  private Hook.Exit admit() {
    if (lease.ticket().tryAdmit(lease.terms())) {
      return (future, thrown) -> {
        if (thrown != null && !granted) {
          lease.abandon();
        }
        return future;
      };
    }
    lease.ticket().admitLater(lease.terms(), this);
    lease.onShutDown(() -> refuse(Lease.shutDownFailure()));
    return (Hook.Skip) (none, thrown) -> this;
  }

  /** The manager goes on to look the host up on the same thread, which may take long. */
  @Override
  public void admitted(long waitedNanos) {
    try {
      Background.isolate(() -> loader.run(this::pass));
    } catch (RuntimeException | Error noMemory) {
      Faults.report(noMemory);
      loader.run(this::pass);
    }
  }

  @Override
  public void rejected(Rejection rejection) {
    refuse(timeout.apply(rejection.getMessage()));
  }

  @Override
  public boolean cancel(boolean interrupt) {
    if (decided.compareAndSet(false, true)) {
      CANCELLED.run(callback);
      return true;
    }
    cancelWanted = true;
    Future<?> made = real;
    return made != null && made.cancel(interrupt);
  }

  private void pass() {
    if (!decided.compareAndSet(false, true)) {
      return;
    }
    try {
      Future<?> made = (Future<?>) original.call(manager, request);
      real = made;
      if (cancelWanted) {
        made.cancel(true);
      }
    } catch (Throwable thrown) {
      // The caller, at whom this would have been thrown, has long gone on.
      FAILED.run(callback, thrown instanceof Exception e ? e : new IllegalStateException(thrown));
    }
  }

  private void refuse(Exception failure) {
    if (decided.compareAndSet(false, true)) {
      loader.run(() -> Faults.contain(() -> FAILED.run(callback, failure)));
    }
  }

  /** The callback is given a failure, a connection, or, for a cancel, nothing. */
  private void heard(@Nullable Object argument) {
    if (argument instanceof Exception failure) {
      if (!granted) {
        lease.fail(); // Version 4 connects before it grants a lease.
      }
      completeExceptionally(failure);
    } else if (argument != null) {
      granted = true;
      managers.granted(lease, argument);
      complete(argument);
    } else {
      if (!granted) {
        lease.abandon();
      }
      super.cancel(false);
    }
  }
}
