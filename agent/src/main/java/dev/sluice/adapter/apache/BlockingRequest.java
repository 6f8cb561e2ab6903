package dev.sluice.adapter.apache;

import dev.sluice.guard.BlockingCall;
import dev.sluice.guard.BlockingGuard;
import dev.sluice.guard.Refused;
import dev.sluice.guard.Skip;
import dev.sluice.guard.Terms;
import dev.sluice.support.Faults;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a classic client's request for a lease, which has {@code get} and {@code cancel}.
 * The manager sees the request only once it is admitted. Since the wait is inside {@code get}, the
 * client's own code connects it to {@code abort}, and turns each failure into its usual exception.
 *
 * @param <R> the library's route
 * @param <Q> its request
 */
public abstract class BlockingRequest<R, Q> implements Skip, BlockingCall.Failures {
  private static final BlockingGuard GUARD =
      new BlockingGuard(Managers.SCOPE, BlockingRequest::runsACall);

  /** Set while this thread is on its way into the manager's method with an admitted request. */
  private static final ThreadLocal<@Nullable Boolean> SENDING = new ThreadLocal<>();

  /** The library's own {@code get}, which throws {@code X} when the time is up. */
  public interface Getter<Q, C, X extends Exception> {
    C get(Q request, long millis) throws InterruptedException, ExecutionException, X;
  }

  protected final Object manager;
  protected final R route;
  protected final @Nullable Object state;

  private volatile boolean cancelled;
  private volatile @Nullable Lease<?> waiting;
  private volatile @Nullable Q real;

  protected BlockingRequest(Object manager, R route, @Nullable Object state) {
    this.manager = manager;
    this.route = route;
    this.state = state;
  }

  /** True, once, in the hook of the method that {@link #send} calls. */
  public static boolean isBeingSent() {
    boolean sending = SENDING.get() != null;
    SENDING.set(null);
    return sending;
  }

  protected abstract Pool<R> pool();

  /** Zero or less where there is none, or the manager is used without a client. */
  protected abstract long connectMillis();

  /** Calls the manager's own method. A subclass's override has run, and must not run again. */
  protected abstract Q send();

  protected abstract boolean cancelReal(Q request);

  public final boolean cancel() {
    cancelled = true;
    Lease<?> queued = waiting;
    if (queued != null) {
      queued.abandon();
    }
    Q made = real;
    return made == null || cancelReal(made);
  }

  @Override
  public final Throwable interrupted(String message) {
    return new InterruptedException(message);
  }

  @Override
  public final Throwable cancelled() {
    return pool().isShutDown() ? Lease.shutDownFailure() : cancellation();
  }

  /** Waits for admission, and then for the manager, which gets what is left of the time. */
  @SuppressWarnings("unchecked") // Each of the failures is one that get may throw.
  protected final <C, X extends Exception> C await(long millis, Getter<Q, C, X> getter)
      throws InterruptedException, ExecutionException, X {
    Q made = real;
    if (made != null) {
      return getter.get(made, millis);
    }
    Lease<BlockingCall> lease = null;
    C connection = null;
    try {
      long left = millis;
      try {
        Terms terms = Terms.queueingFor(millis).withConnectMillis(connectMillis());
        lease = pool().begin(manager, route, state, terms, GUARD::begin);
        left = lease == null ? millis : admit(lease, millis);
      } catch (Refused refused) {
        throw (X) refused.exception();
      } catch (RuntimeException | Error fault) {
        Faults.report(fault);
        settle(lease, null);
        lease = null;
      }
      connection = getter.get(sendUnlessCancelled(), left);
      return connection;
    } finally {
      settle(lease, connection);
    }
  }

  private long admit(Lease<BlockingCall> lease, long millis) {
    waiting = lease;
    if (cancelled) {
      lease.abandon();
    }
    long waited = TimeUnit.NANOSECONDS.toMillis(lease.call.admit(lease.terms, this));
    boolean shortens = millis > 0 && waited > 0 && !lease.call.mayOutwait();
    return shortens ? Math.max(1, millis - waited) : millis;
  }

  private Q sendUnlessCancelled() throws ExecutionException {
    waiting = null;
    if (cancelled) {
      throw cancellation();
    }
    SENDING.set(true);
    try {
      Q made = send();
      real = made;
      if (cancelled) {
        cancelReal(made);
      }
      return made;
    } finally {
      SENDING.set(null);
    }
  }

  private static void settle(@Nullable Lease<?> lease, @Nullable Object connection) {
    if (lease != null && connection != null) {
      Faults.contain(() -> Managers.granted(lease, connection));
    } else if (lease != null) {
      lease.abandon();
    }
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
