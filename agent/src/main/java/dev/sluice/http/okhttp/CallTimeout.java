package dev.sluice.http.okhttp;

import dev.sluice.library.Member;
import java.util.concurrent.TimeUnit;

/** A call's own timeout: its client's {@code callTimeout}, or what was set on the call itself. */
final class CallTimeout {
  static final long NONE = Long.MAX_VALUE;

  private static final Member.Field TIMEOUT = Member.field("timeout");
  private static final Member.Method NANOS = Member.method("timeoutNanos", 0);
  private static final Member.Method HAS_DEADLINE = Member.method("hasDeadline", 0);
  private static final Member.Method DEADLINE = Member.method("deadlineNanoTime", 0);
  private static final Member.Method SET_DEADLINE = Member.method("deadline", 2);

  private final long started = System.nanoTime();
  private final long nanos;

  /** Starts counting now. */
  CallTimeout(Object realCall) {
    Object timeout = TIMEOUT.get(realCall);
    long span = (Long) NANOS.get(timeout);
    long toDeadline =
        (Boolean) HAS_DEADLINE.get(timeout) ? (Long) DEADLINE.get(timeout) - started : NONE;
    nanos = Math.min(span == 0 ? NONE : span, toDeadline);
  }

  long remaining() {
    return nanos == NONE ? NONE : Math.max(0, nanos - (System.nanoTime() - started));
  }

  /** OkHttp times an enqueued call from when it runs, and so would allow the whole time again. */
  void chargeWaitTo(Object realCall) {
    if (nanos != NONE) {
      SET_DEADLINE.run(TIMEOUT.get(realCall), Math.max(1, remaining()), TimeUnit.NANOSECONDS);
    }
  }
}
