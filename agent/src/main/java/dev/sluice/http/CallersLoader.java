package dev.sluice.http;

import org.jspecify.annotations.Nullable;

/**
 * The context class loader of the thread that made an asynchronous call. The call goes on under it
 * after a wait, since it may run the application's code, or start a thread that inherits it.
 */
public final class CallersLoader {
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  /** Runs a task on the current thread, under that loader. */
  public void run(Runnable task) {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      task.run();
    } finally {
      thread.setContextClassLoader(own);
    }
  }
}
