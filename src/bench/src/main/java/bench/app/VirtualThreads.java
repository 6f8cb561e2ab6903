package bench.app;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Virtual threads, from source that is compiled for Java 17. */
public final class VirtualThreads {
  private VirtualThreads() {}

  /** Runs the task that many times at once, and throws if any run does. */
  public static void runAll(int count, Callable<?> task) throws Exception {
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Future<?>> runs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      runs.add(executor.submit(task));
    }
    for (Future<?> run : runs) {
      run.get();
    }
    executor.shutdown();
  }
}
