package dev.sluice.adapter.apache;

import dev.sluice.guard.AsyncCall;
import dev.sluice.guard.AsyncGuard;
import dev.sluice.guard.ReplacesArgument;
import dev.sluice.guard.Skip;
import dev.sluice.guard.Terms;
import dev.sluice.support.Background;
import dev.sluice.support.Faults;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * An asynchronous client's request for a lease. It takes the place of the client's callback. One
 * that must wait is kept from the manager, and also stands in for the manager's future.
 *
 * <p>A subclass is the library's {@code FutureCallback}. It notes each outcome here, and then
 * passes it on.
 *
 * @param <C> the library's connection
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome also goes to the callback.
public abstract class AsyncRequest<C> extends CompletableFuture<C>
    implements AsyncCall.Deferred, ReplacesArgument.By {
  private static final AsyncGuard GUARD = new AsyncGuard(Managers.SCOPE);

  private record Queued(Future<?> standIn) implements Skip {}

  private final Lease<AsyncCall> lease;
  private final CompletableFuture<Future<?>> real = new CompletableFuture<>();
  private volatile boolean granted;

  protected AsyncRequest(Lease<AsyncCall> lease) {
    this.lease = lease;
  }

  /** Starts a lease to {@link #admit}. There is none once the manager has been shut down. */
  public static <R> @Nullable Lease<AsyncCall> begin(
      Pool<R> pool, Object manager, R route, @Nullable Object state, Terms terms) {
    return pool.begin(manager, route, state, terms, GUARD::begin);
  }

  /** Given what {@link #admit} returned, returns the future to use in place of the manager's. */
  public static @Nullable Future<?> leave(@Nullable Object entered, @Nullable Throwable thrown) {
    if (thrown != null && entered instanceof AsyncRequest<?> request && !request.granted) {
      request.lease.abandon();
    }
    return entered instanceof Queued queued ? queued.standIn : null;
  }

  /** Calls the manager's own method, with this as the callback. */
  protected abstract Future<?> send();

  public abstract void failed(Exception failure);

  public abstract void cancelled();

  /** Returns the result for entry advice: this as the new callback, or a {@link Skip}. */
  public final Object admit() {
    try {
      if (lease.call.tryStart(lease.terms) || !lease.call.startLater(lease.terms, this)) {
        lease.markSent();
        return this;
      }
    } catch (RuntimeException | Error fault) {
      lease.abandon();
      throw fault;
    }
    if (lease.pool.isShutDown()) {
      lease.shutDown();
    }
    return new Queued(this);
  }

  @Override
  public final Object replace(@Nullable Object callback) {
    return this;
  }

  /** An admitted request gets a thread of its own, on which the manager looks the host up. */
  @Override
  public final Executor executor() {
    return lease.call.isActive() ? AsyncRequest::isolate : Runnable::run;
  }

  @Override
  public final void start(long waitedNanos) {
    lease.markSent();
    real.complete(send());
  }

  @Override
  public final void fail(Throwable cause) {
    failed(cause instanceof Exception failure ? failure : new IllegalStateException(cause));
  }

  @Override
  public final boolean cancel(boolean interrupt) {
    if (lease.call.cancel()) {
      cancelled();
    } else {
      real.thenAccept(made -> made.cancel(interrupt));
    }
    return isCancelled();
  }

  protected final void noteGranted(C connection) {
    granted = true;
    Faults.contain(() -> Managers.granted(lease, connection));
    complete(connection);
  }

  protected final void noteFailed(Exception failure) {
    if (!granted) {
      lease.fail(); // Version 4 connects before it grants a lease.
    }
    completeExceptionally(failure);
  }

  protected final void noteCancelled() {
    if (!granted) {
      lease.abandon();
    }
    super.cancel(false);
  }

  /** Runs a task on another thread, under this one's context class loader. */
  private static void isolate(Runnable task) {
    ClassLoader callers = Thread.currentThread().getContextClassLoader();
    Background.isolate(
        () -> {
          Thread thread = Thread.currentThread();
          ClassLoader own = thread.getContextClassLoader();
          thread.setContextClassLoader(callers);
          try {
            task.run();
          } finally {
            thread.setContextClassLoader(own);
          }
        });
  }
}
