package dev.sluice.descriptors;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import dev.sluice.settings.Policy;
import dev.sluice.support.Clock;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the process's open descriptors under a mark, by making outbound calls wait.
 *
 * <p>Idle keep-alive sockets and the application's own files hold descriptors that no permit
 * covers, so the budget follows the real count. A permit of its gate stands for a descriptor that
 * is promised but not yet open: the gate's limit is the room left under the mark, and a call gives
 * the permit back as soon as its socket shows in the count.
 */
public final class Budget {
  private static final int LEAST_HEADROOM = 32;

  /**
   * With this much room, calls take no lock, go by the last count and leave counting to the watch.
   */
  private static final int AMPLE_ROOM = 1024;

  /** With ample room, the gate's limit may lag by fewer sockets than this. */
  private static final int MOST_UNBOOKED = 64;

  /** Counting may take one part in this many of wall time. */
  private static final int COUNTING_SHARE = 50;

  private final DescriptorSource source;
  private final Clock clock;
  private final Gate gate = new Gate(0);
  private final AtomicInteger calls = new AtomicInteger();

  /** Sockets that calls have got, and that are not yet part of {@link #open}. */
  private final AtomicInteger unbooked = new AtomicInteger();

  // Written under this object's monitor.
  private volatile int mark;
  private volatile int open;
  private volatile int share;
  private volatile long countDue;
  private int callsAllowedWithoutRoom;

  /** The mark is {@link Policy#AUTO} or a number. */
  public Budget(DescriptorSource source, Clock clock, int mark) {
    this.source = source;
    this.clock = clock;
    setMark(mark);
  }

  /** Moves the mark, to {@link Policy#AUTO} or a number. */
  public synchronized void setMark(int wanted) {
    int limit = source.limit();
    int headroom = Math.min(limit / 2, Math.max(LEAST_HEADROOM, limit / 8));
    mark = wanted == Policy.AUTO ? limit - headroom : Math.min(wanted, limit);
    count();
    adjust();
  }

  /** Where a call waits when {@link #tryReserve} gives it nothing. */
  public Gate gate() {
    return gate;
  }

  /** Calls that wait for a descriptor. */
  public int waiting() {
    return gate.waiting();
  }

  /** Called every few milliseconds while any call waits, for a descriptor or not. */
  public void tick() {}

  public @Nullable Permit tryReserve() {
    if (isTight() && (unbooked.get() > 0 || clock.now() >= countDue)) {
      refresh();
    }
    return gate.tryTake(0);
  }

  /** A call has its reservation and is under way. */
  public void callStarted() {
    calls.incrementAndGet();
  }

  /** The call has its socket, new or reused. Until the next count it is taken to be new. */
  public void connected(Permit reservation) {
    if (unbooked.incrementAndGet() >= MOST_UNBOOKED || isTight()) {
      update();
    }
    reservation.release();
  }

  /**
   * Descriptors have been opened outside any call. Until the next count they are taken on trust.
   */
  public synchronized void opened(int descriptors) {
    open += descriptors;
    update();
  }

  public void callEnded() {
    calls.decrementAndGet();
    if (isTight()) {
      synchronized (this) {
        callsAllowedWithoutRoom = Math.min(callsAllowedWithoutRoom, calls() + 1);
        refresh();
      }
    }
  }

  /** Counts again, unless that was done too recently for what it costs. */
  public synchronized void refresh() {
    if (clock.now() >= countDue) {
      count();
    }
    adjust();
  }

  /** Lets that many calls be under way although there is no room, until there is room again. */
  public synchronized void allowWithoutRoom(int callsUnderWay) {
    callsAllowedWithoutRoom = callsUnderWay;
    adjust();
  }

  /** The most calls that one resource may have under way: it must leave some room for the rest. */
  public int share() {
    return share;
  }

  public int ephemeralPorts() {
    return source.ephemeralPorts();
  }

  /** See {@link DescriptorSource#kinds}. Too slow for anything but an alert. */
  public Map<String, Integer> kinds() {
    return source.kinds();
  }

  /** Open descriptors at which calls wait. */
  public int mark() {
    return mark;
  }

  /** The operating system's limit. */
  public int limit() {
    return source.limit();
  }

  /** Open descriptors, as last counted. */
  public int open() {
    return open;
  }

  /** Calls under way, each of which holds a descriptor or is about to. */
  public int calls() {
    return calls.get();
  }

  /** Open descriptors that belong to no call under way. */
  public int uncovered() {
    return Math.max(0, open - Math.max(0, calls() - gate.active()));
  }

  private boolean isTight() {
    return gate.limit() - gate.active() < AMPLE_ROOM;
  }

  private synchronized void update() {
    if (isTight()) {
      refresh();
    } else {
      adjust();
    }
  }

  private void count() {
    unbooked.set(0); // The count has those. One that connects during it is taken to be new.
    long start = clock.now();
    int counted = source.count();
    open = counted == DescriptorSource.UNKNOWN ? Math.max(0, calls() - gate.active()) : counted;
    long end = clock.now();
    // A pause in the middle of a count says nothing about its cost, hence the upper bound.
    long rest = Math.min(COUNTING_SHARE * (end - start), Clock.MILLISECOND + open * 20_000L);
    countDue = end + Math.max(Clock.MILLISECOND, rest);
  }

  private synchronized void adjust() {
    open += unbooked.getAndSet(0);
    int room = mark - open;
    if (room > 0) {
      callsAllowedWithoutRoom = 0;
    }
    gate.resize(room > 0 ? room : calls() < callsAllowedWithoutRoom ? 1 : 0);
    share = coarse(Math.max(1, (int) ((mark - uncovered()) * 3L / 4)));
  }

  /** Keeps five significant bits, so that limits do not move with every socket. */
  private static int coarse(int value) {
    return value & -Math.max(1, Integer.highestOneBit(value) >> 4);
  }
}
