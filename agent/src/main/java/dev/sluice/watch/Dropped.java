package dev.sluice.watch;

import dev.sluice.gate.Refusal;
import dev.sluice.resource.Proof;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.util.Arrays;
import java.util.concurrent.Executor;

/** A call whose handle is gone, from the proof until its ticket ends. */
final class Dropped {
  /** How long a server has to say whether the session holds a lock. */
  static final long ANSWER_WITHIN = 5 * Clock.SECOND;

  enum Verdict {
    PENDING,
    LOST,
    HOLDS_LOCK
  }

  final Ticket ticket;
  final Recovery recovery;

  /** What the last alert about it said. */
  Verdict reported = Verdict.PENDING;

  private final long refusalsBefore;
  private volatile Verdict answer = Verdict.PENDING;
  private long answerDue = Long.MAX_VALUE;
  private boolean asked;

  Dropped(Proof proof) {
    ticket = proof.ticket();
    recovery = proof.recovery();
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
    return Arrays.stream(Refusal.values()).mapToLong(ticket.resource().usage()::rejections).sum();
  }

  private static Verdict verdictOf(boolean holdsLock) {
    return holdsLock ? Verdict.HOLDS_LOCK : Verdict.LOST;
  }
}
