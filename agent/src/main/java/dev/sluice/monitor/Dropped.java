package dev.sluice.monitor;

import dev.sluice.call.Call;
import dev.sluice.call.HandleWatch;
import dev.sluice.call.Recovery;
import dev.sluice.gate.Refusal;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.util.Arrays;
import java.util.concurrent.Executor;

/** A call whose handle is gone, from the proof until it ends. */
final class Dropped {
  /** How long a server has to say whether the session holds a lock. */
  static final long ANSWER_WITHIN = 5 * Clock.SECOND;

  enum Verdict {
    PENDING,
    LOST,
    HOLDS_LOCK
  }

  final Call call;
  final Recovery recovery;

  /** What the last alert about it said. */
  Verdict reported = Verdict.PENDING;

  private final long refusalsBefore;
  private volatile Verdict answer = Verdict.PENDING;
  private long answerDue = Long.MAX_VALUE;
  private boolean asked;

  Dropped(HandleWatch handleWatch) {
    call = handleWatch.call();
    recovery = handleWatch.recovery();
    refusalsBefore = refusals();
  }

  /**
   * The server is asked once. More questions would keep its idle timeout from ending the session.
   *
   * @param mayTouch whether the connection may be used to ask
   */
  Verdict verdict(boolean mayTouch, Executor executor, long now) {
    if (!recovery.canHoldLocks()) {
      return Verdict.LOST;
    }
    if (mayTouch && !asked) {
      answerDue = Math.min(answerDue, now + ANSWER_WITHIN);
      ask(executor);
    }
    Verdict known = answer;
    if (known != Verdict.PENDING || (mayTouch && now < answerDue)) {
      return known;
    }
    return verdictOf(recovery.seemsToHoldLock());
  }

  /** A call that may not wait shows that it wanted the permit only by being refused. */
  boolean hasCostACall() {
    return refusals() > refusalsBefore;
  }

  private void ask(Executor executor) {
    try {
      executor.execute(() -> answer = verdictOf(recovery.askIfHoldsLock()));
      asked = true;
    } catch (RuntimeException | Error noThread) {
      Faults.report(noThread);
    }
  }

  private long refusals() {
    return Arrays.stream(Refusal.values()).mapToLong(call.resource().usage()::rejections).sum();
  }

  private static Verdict verdictOf(boolean holdsLock) {
    return holdsLock ? Verdict.HOLDS_LOCK : Verdict.LOST;
  }
}
