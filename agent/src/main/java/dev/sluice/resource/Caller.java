package dev.sluice.resource;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * What Sluice knows of one thread. It holds the thread weakly: an ended thread can still point at
 * its task, and so at the very handle whose death would prove a leak.
 */
public final class Caller {
  private static final ThreadLocal<@Nullable Caller> CURRENT = new ThreadLocal<>();
  private static final AtomicIntegerFieldUpdater<Caller> HOLDS =
      AtomicIntegerFieldUpdater.newUpdater(Caller.class, "holds");

  private final WeakReference<Thread> thread;
  private final long id;
  private final boolean isTask;
  private volatile int holds;
  private int connectDepth;

  volatile @Nullable Admission admission;

  private Caller(@Nullable Thread thread, long id) {
    this.thread = new WeakReference<>(thread);
    this.id = id;
    isTask = thread == null;
  }

  public static Caller current() {
    Caller caller = CURRENT.get();
    if (caller == null) {
      caller = new Caller(Thread.currentThread(), Thread.currentThread().getId());
      CURRENT.set(caller);
    }
    return caller;
  }

  /** The thread, unless it has ended. */
  public @Nullable Thread liveThread() {
    Thread known = thread.get();
    return known != null && known.isAlive() ? known : null;
  }

  /** Permits in this thread's hands. */
  public int holds() {
    return holds;
  }

  /**
   * The call that this thread is stuck on, if any. A thread that is parked while an asynchronous
   * call of its own is in line is taken to be waiting for that call.
   */
  public @Nullable Admission stuckOn() {
    Admission pending = admission;
    Thread live = liveThread();
    if (pending == null || live == null || !pending.isInLine()) {
      return null;
    }
    Thread.State state = live.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING ? pending : null;
  }

  /** Whether the thread is opening a database connection that some permit already covers. */
  public boolean isConnecting() {
    return connectDepth > 0;
  }

  /** Only the thread itself may call this, and must pair it with {@link #endConnect}. */
  public void beginConnect() {
    connectDepth++;
  }

  public void endConnect() {
    connectDepth--;
  }

  /** By number: some servers and clients put the request's URL in a thread's name. */
  @Override
  public String toString() {
    return (isTask ? "a task on thread #" : "thread #") + id;
  }

  /** Stands for a task that this thread has finished, and is treated as an ended thread is. */
  Caller endedTask() {
    return new Caller(null, id);
  }

  boolean isCurrent() {
    return thread.refersTo(Thread.currentThread());
  }

  void addHolds(int change) {
    HOLDS.getAndAdd(this, change);
  }
}
