package dev.sluice.descriptors;

import dev.sluice.support.Clock;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds back the creation of clients while descriptors are short.
 *
 * <p>A task that makes its own client opens a selector before it asks for any permit. If every
 * waiting task did, none could get a socket. So once clients are many, and those that want to be
 * created do not all fit or calls are already waiting, new ones wait at a lower mark than calls do,
 * until earlier ones are closed or collected.
 *
 * <p>A constructor cannot be refused. Where waiting does not help, creation goes ahead, and is not
 * held back again until there has been room.
 */
public final class Creations {
  /** An epoll instance and its wake-up. */
  private static final int PER_SELECTOR = 2;

  /** What many clients must leave for the sockets of their calls. */
  private static final int FOR_CALLS = 16;

  private static final long BETWEEN_LOOKS = 2 * Clock.MILLISECOND;

  /** Time for a collection to free the clients that were dropped. */
  private static final long WITHOUT_HOPE = 3 * Clock.SECOND;

  private static final long LONGEST_WAIT = 30 * Clock.SECOND;

  private final Owners owners;
  private final Clock clock;
  private final Semaphore head = new Semaphore(1, true);
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile Runnable onWait = () -> {};
  private volatile long lastHope;

  // Guarded by this.
  private int underWay;
  private boolean futile;
  private int each = PER_SELECTOR;

  public Creations(Owners owners, Clock clock) {
    this.owners = owners;
    this.clock = clock;
  }

  /** Sets what to run when a creation starts to wait, which may be before any call is made. */
  public void onWait(Runnable listener) {
    onWait = listener;
  }

  public int waiting() {
    return waiting.get();
  }

  /** Something that may free a client is still to come, so waiting is not yet futile. */
  public void expectRelief() {
    lastHope = clock.now();
  }

  /** Pair with {@link #end}. An interrupt ends the wait and stays set. */
  public void begin(Budget budget, boolean mayWait) {
    if (!mayWait) {
      goAhead();
    } else if (waiting() > 0 || !tryBegin(budget)) {
      onWait.run();
      waiting.incrementAndGet();
      try {
        head.acquire();
        try {
          awaitRoom(budget);
        } finally {
          head.release();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        goAhead();
      } finally {
        waiting.decrementAndGet();
      }
    }
  }

  /** Clients may open this many selectors. Each is counted as the largest kind seen so far. */
  public synchronized void allowFor(int selectors) {
    each = Math.max(each, selectors * PER_SELECTOR);
  }

  public synchronized void end(Budget budget) {
    budget.opened(each);
    underWay--;
  }

  /** The operating system tells nobody when a descriptor closes, so the head of the line looks. */
  private void awaitRoom(Budget budget) throws InterruptedException {
    long start = clock.now();
    while (!tryBegin(budget)) {
      long now = clock.now();
      if (budget.calls() > 0) {
        expectRelief(); // A call under way may be the last use of its client.
      }
      if (now - Math.max(start, lastHope) >= WITHOUT_HOPE || now - start >= LONGEST_WAIT) {
        giveUp();
        return;
      }
      LockSupport.parkNanos(this, BETWEEN_LOOKS);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  private synchronized boolean tryBegin(Budget budget) {
    budget.refresh();
    long mark = budget.mark();
    boolean many = (long) (owners.open() + underWay) * each >= mark / 4;
    long taken = budget.level.taken() + (long) underWay * each;
    long all = taken + (long) Math.max(1, waiting()) * each;
    // While clients are few they are not the cause. A set mark is no reason to keep them waiting.
    boolean room =
        many
            ? taken + each <= mark * 3 / 4
                || (budget.waiting() == 0
                    && all <= Math.min(budget.level.top(0), budget.limit() - FOR_CALLS))
            : taken + each <= budget.limit();
    futile &= !room;
    if (room || futile) {
      underWay++;
    }
    return room || futile;
  }

  private synchronized void giveUp() {
    futile = true;
    underWay++;
  }

  private synchronized void goAhead() {
    underWay++;
  }
}
