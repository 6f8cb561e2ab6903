package dev.sluice.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** Work that must not run on an application thread. Threads start on demand and end when idle. */
public final class Background {
  private static final int IDLE_SECONDS = 10;
  private static final int DISPATCHERS = Math.max(4, Runtime.getRuntime().availableProcessors());

  private static final Dispatchers dispatchers =
      new Dispatchers(DISPATCHERS, SECONDS.toNanos(IDLE_SECONDS));
  private static final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          task -> AgentThread.create("worker", task));
  private static final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, task -> AgentThread.create("timer", task));

  static {
    timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    timer.setRemoveOnCancelPolicy(true);
  }

  private Background() {}

  /** Runs a short task soon. Never parks the caller. */
  public static void dispatch(Runnable task) {
    dispatchers.execute(task);
  }

  /** Starts a dispatcher if tasks are waiting because none could be started for them. */
  public static void revive() {
    dispatchers.revive();
  }

  /** Runs a task that may hang, on a thread that nothing else is waiting for. */
  public static void isolate(Runnable task) {
    workers.execute(task);
  }

  /** Dispatches a short task later, unless the result is cancelled first. */
  public static Future<?> after(long nanos, Runnable task) {
    return timer.schedule(() -> dispatch(task), nanos, NANOSECONDS);
  }
}
