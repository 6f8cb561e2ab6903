package dev.sluice.support;

import java.security.AccessController;
import java.security.PrivilegedAction;

/** A daemon thread that inherits nothing from the application thread that happened to start it. */
public final class AgentThread extends Thread implements Thread.UncaughtExceptionHandler {
  private static final String PREFIX = "sluice-";
  private static final int FIRST_JAVA_WITHOUT_ACCESS_CONTROL = 24;

  /** The JVM prints a warning for each thread that it fails to start. */
  private static final long REST_AFTER_FAILURE = Clock.SECOND;

  private static volatile long restUntil;

  /** Touched only by this thread. */
  private boolean exempt;

  private AgentThread(String job, Runnable task) {
    super(rootGroup(), task, PREFIX + job, 0, false);
    setDaemon(true);
    setContextClassLoader(AgentThread.class.getClassLoader());
    setUncaughtExceptionHandler(this);
  }

  @Override
  public void uncaughtException(Thread thread, Throwable fault) {
    Faults.report(fault);
  }

  /** Makes a thread, not yet started. It links no lambda, since start-up comes this way. */
  @SuppressWarnings("removal")
  public static Thread create(String job, Runnable task) {
    if (Runtime.version().feature() >= FIRST_JAVA_WITHOUT_ACCESS_CONTROL) {
      return new AgentThread(job, task);
    }
    // Otherwise the thread would keep the class loader of every frame on this stack alive.
    return AccessController.doPrivileged(
        new PrivilegedAction<Thread>() {
          @Override
          public Thread run() {
            return new AgentThread(job, task);
          }
        });
  }

  /** Starts a thread. Returns false if the process has none to spare, or had none a moment ago. */
  public static boolean tryStart(String job, Runnable task) {
    if (Clock.SYSTEM.now() < restUntil) {
      return false;
    }
    try {
      create(job, task).start();
      return true;
    } catch (RuntimeException | Error noThread) {
      restUntil = Clock.SYSTEM.now() + REST_AFTER_FAILURE;
      return false;
    }
  }

  /**
   * Declares that this thread's calls are Sluice's own, and pass no gate. Not every agent thread's
   * are: a dispatcher runs the application's callbacks.
   */
  public static void exemptCurrent() {
    if (currentThread() instanceof AgentThread thread) {
      thread.exempt = true;
    }
  }

  public static boolean isCurrentExempt() {
    return currentThread() instanceof AgentThread thread && thread.exempt;
  }

  static boolean isCurrent(String job) {
    return currentThread() instanceof AgentThread thread && thread.getName().equals(PREFIX + job);
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
