package dev.sluice.guard;

import dev.sluice.call.Call;
import dev.sluice.call.Caller;
import dev.sluice.call.Rejection;
import dev.sluice.gate.Refusal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A call that parks its caller while it waits. Ending it from another thread cancels the wait. */
public final class BlockingCall extends GuardedCall {
  /** The client's own exception for each way in which a wait can fail. */
  @FunctionalInterface
  public interface Failures {
    Throwable refused(Denial denial);

    /** The thread's interrupt flag is set again, unless this is an {@link InterruptedException}. */
    default Throwable interrupted(String message) {
      return new InterruptedIOException(message);
    }

    default Throwable cancelled() {
      return new IOException("Canceled");
    }
  }

  private final @Nullable Predicate<StackWalker.StackFrame> runsACall;

  BlockingCall(Call call, @Nullable Predicate<StackWalker.StackFrame> runsACall) {
    super(call);
    this.runsACall = runsACall;
  }

  /**
   * Parks until the call may go ahead. The thread then counts as its holder. Wherever this throws,
   * the call has ended.
   *
   * @return the nanoseconds waited
   * @throws Refused with the client's exception; anything else is a fault in Sluice
   */
  public long admit(Terms terms, Failures failures) {
    try {
      if (call.isClosed()) {
        throw new Refused(failures.cancelled());
      }
      if (standsInForAnother()) {
        call.overdraw();
      }
      return call.admit(terms.conditions);
    } catch (Rejection rejection) {
      boolean cancelled = rejection.reason() == Refusal.CLOSED;
      throw new Refused(cancelled ? failures.cancelled() : failures.refused(Denial.of(rejection)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      Throwable failure =
          failures.interrupted("Sluice: interrupted while waiting for " + call.resource().name());
      boolean unused = failure instanceof InterruptedException && Thread.interrupted();
      throw new Refused(failure);
    } finally {
      if (!call.isOpen()) {
        call.close();
      }
    }
  }

  /** Counts a call that already has its socket and cannot wait, whatever the limit. */
  public void admitUnderWay() {
    call.admitUnderWay();
  }

  /**
   * Whether an interceptor or authenticator is calling the origin of the call that it runs in,
   * which does nothing meanwhile. Such calls usually refresh a token under a lock. If one had to
   * wait, the other holders would queue for that lock, where the search for deadlocks cannot see
   * them.
   */
  private boolean standsInForAnother() {
    Caller caller = call.caller();
    Predicate<StackWalker.StackFrame> frame = runsACall;
    return frame != null
        && caller.holds() > 0
        && StackWalker.getInstance().walk(frames -> frames.filter(frame).limit(2).count()) == 2
        && call.resource().holders().stream().anyMatch(held -> held.holder() == caller);
  }
}
