package dev.sluice.descriptors;

import dev.sluice.gate.Gate;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One resource's standing with the budget: what its calls hold, and how they are doing. */
public final class Account {
  private static final long NEVER = Long.MIN_VALUE / 2;
  private static final long ANSWERED_LATELY = Clock.SECOND;
  private static final long USED_LATELY = 10 * Clock.SECOND;
  private static final long LEAKED_LATELY = 600 * Clock.SECOND;

  /** An asynchronous client can put a socket back in its pool a little after its call has ended. */
  private static final long TIME_TO_REUSE = 50 * Clock.MILLISECOND;

  /** Among many calls that have been answered, this many that have not are no sign of a hang. */
  private static final int FEW_UNANSWERED = 8;

  private static final int FIRST_LOOK_AT_SOCKETS = 4;

  final AtomicInteger calls = new AtomicInteger();
  final AtomicInteger unanswered = new AtomicInteger();
  final AtomicInteger promised = new AtomicInteger();
  final AtomicInteger connected = new AtomicInteger();

  /** Changed under the budget's lock; null while there is none. */
  volatile @Nullable Map<OpenSockets, SocketLine> lines;

  private final Budget budget;
  private volatile int callsPerSocket = 1;
  private volatile int nextLookAtSockets = FIRST_LOOK_AT_SOCKETS;
  private volatile long answeredAt = NEVER;
  private volatile long leakedAt = NEVER;
  private volatile long reusedAt = NEVER;
  private volatile long linedUpAt = NEVER;
  private volatile boolean succeeded;
  private volatile boolean failed;

  // Calls raise these without a lock. A lost update only changes which idle socket is closed.
  private volatile boolean everEnded;
  private volatile boolean calledAgain;
  private volatile long steadyUntil = NEVER;
  private volatile int peak;
  private volatile int earlierPeak;

  Account(Budget budget) {
    this.budget = budget;
  }

  /** Null if the call must wait, at {@link #lineFor}. */
  public @Nullable Claim tryClaim(OpenSockets sockets) {
    return budget.tryClaim(this, sockets);
  }

  /** For a call that goes ahead whether or not there is room. */
  public Claim overdraw(OpenSockets sockets) {
    return new Claim(budget, this, sockets);
  }

  /** The line to wait in. Say when the call has {@link SocketLine#joined} its gate. */
  public SocketLine lineFor(OpenSockets sockets) {
    return budget.lineFor(this, sockets);
  }

  /** A socket is back in its client's pool, later than its call ended. */
  public void socketFreed() {
    if (lines != null) {
      budget.serve(this);
    }
  }

  /** Whether descriptors are, or may soon be, short. */
  public boolean isTight() {
    return budget.isTight();
  }

  public void noteLeak() {
    leakedAt = budget.now();
  }

  /** The most calls that can be under way at once, each socket taking a port. */
  public int mostCalls() {
    return (int) Math.min(Integer.MAX_VALUE - 1, (long) budget.ephemeralPorts() * callsPerSocket);
  }

  /** Call twice a second, so that the account knows what is recent. */
  public void age(long now) {
    earlierPeak = peak;
    peak = calls.get();
    if (calledAgain) {
      calledAgain = false;
      steadyUntil = now + USED_LATELY;
    }
  }

  /**
   * How many of its idle sockets to leave open when descriptors are short.
   *
   * @param least what a resource in steady use keeps, however few calls it has made just now
   */
  public int socketsWorthKeeping(int least, long now) {
    int inUse = Math.max(peak, earlierPeak);
    if (lines != null && now - linedUpAt > TIME_TO_REUSE && now - reusedAt > ANSWERED_LATELY) {
      return 0; // They are other clients', or its waiters would have had them.
    }
    return calledAgain || now < steadyUntil ? Math.max(least, inUse) : 0;
  }

  /** Sockets that its calls hold or have been promised. Streams on one socket count as one. */
  int held() {
    int inUse = connected.get();
    return promised.get() + (inUse <= 0 ? 0 : (inUse - 1) / callsPerSocket + 1);
  }

  /** Whether its calls are being answered, or have been and go on as streams. */
  boolean isAnswering(long now) {
    int all = calls.get();
    return now - answeredAt <= ANSWERED_LATELY
        || (all > 0 && unanswered.get() <= Math.min(FEW_UNANSWERED, all / 4));
  }

  /** Whether it has calls under way and gives no sign of life: it is hung, or may be. */
  boolean isSilent(long now) {
    return held() > 0 && !isAnswering(now);
  }

  boolean hasLeakedLately(long now) {
    return now - leakedAt <= LEAKED_LATELY;
  }

  /** Only a call of its own can leave it a socket. */
  boolean mayHaveGainedSockets() {
    return peak > 0 || earlierPeak > 0;
  }

  void noteStart() {
    int all = calls.incrementAndGet();
    unanswered.incrementAndGet();
    if (all > peak) {
      peak = all;
    }
    if (everEnded && !calledAgain) {
      calledAgain = true;
    }
  }

  /** Returns whether the socket is shared. Asks the client only when the calls have doubled. */
  boolean noteConnected(OpenSockets sockets) {
    if (connected.incrementAndGet() >= nextLookAtSockets) {
      nextLookAtSockets = 2 * connected.get();
      Faults.contain(() -> learnFrom(sockets));
    }
    return callsPerSocket > 1;
  }

  void learnFrom(OpenSockets sockets) {
    callsPerSocket = Math.max(1, sockets.callsPerSocket());
  }

  void noteAnswer() {
    unanswered.decrementAndGet();
    answeredAt = budget.now();
  }

  void noteEnd() {
    calls.decrementAndGet();
    if (!everEnded) {
      everEnded = true;
    }
  }

  void noteReuse(long now) {
    reusedAt = now;
  }

  void noteSuccess() {
    if (!succeeded) {
      succeeded = true;
    }
  }

  void noteFailure() {
    failed = true;
  }

  /**
   * Tells the waiting rule at one of its lines how calls have fared. With none under way, its
   * waiters stand behind other resources, and go by those.
   */
  void tell(Gate line, boolean othersSucceeded) {
    if (succeeded || (othersSucceeded && calls.get() == 0)) {
      line.noteSuccess();
    } else if (failed) {
      line.noteFailure();
    }
  }

  void forgetOutcomes() {
    succeeded = false;
    failed = false;
  }

  @Nullable SocketLine line(OpenSockets sockets) {
    Map<OpenSockets, SocketLine> own = lines;
    return own == null ? null : own.get(sockets);
  }

  void add(SocketLine line) {
    Map<OpenSockets, SocketLine> own = lines;
    if (own == null) {
      own = new LinkedHashMap<>();
      linedUpAt = budget.now();
      lines = own;
    }
    own.putIfAbsent(line.sockets, line);
  }

  void remove(SocketLine line) {
    Map<OpenSockets, SocketLine> own = lines;
    if (own != null && own.remove(line.sockets, line) && own.isEmpty()) {
      lines = null;
    }
  }
}
