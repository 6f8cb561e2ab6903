package dev.sluice.support;

import java.security.AccessController;
import java.security.PrivilegedAction;

/** A daemon thread that inherits nothing from the application thread that happened to start it. */
public final class AgentThread extends Thread implements Thread.UncaughtExceptionHandler {
  private static final int FIRST_JAVA_WITHOUT_ACCESS_CONTROL = 24;

  /** Touched only by this thread. */
  private boolean exempt;

  private AgentThread(String job, Runnable task) {
    super(rootGroup(), task, "sluice-" + job, 0, false);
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

  private static ThreadGroup rootGroup() {
    ThreadGroup group = currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
