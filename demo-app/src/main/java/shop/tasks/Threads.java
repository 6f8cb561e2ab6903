package shop.tasks;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A thread for every task: virtual where the JDK has them. */
public final class Threads {
  private Threads() {}

  public static boolean areVirtual() {
    return Runtime.version().feature() >= 21;
  }

  public static ExecutorService perTask() {
    if (!areVirtual()) {
      return Executors.newCachedThreadPool();
    }
    try {
      // By reflection, because the source level is 17.
      return (ExecutorService)
          Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Java 21 and later have virtual threads", e);
    }
  }
}
