package app.twin;

import static java.util.concurrent.TimeUnit.MINUTES;

import app.support.Tasks.Task;
import app.twin.Workload.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** The threads of one {@link Threading}. */
record Crew(Executor executor, AutoCloseable dismissal) implements AutoCloseable {
  /** Looping threads each run {@code earlierTask} first, as workers in a running program have. */
  static Crew of(Threads threads, Task earlierTask) throws Exception {
    int workers = threads.workers();
    return switch (threads.model()) {
      case VIRTUAL -> of(threadPerTask());
      case CACHED -> of(Executors.newCachedThreadPool());
      case FIXED, SUSPENDING -> of(Executors.newFixedThreadPool(workers));
      case FORK_JOIN -> of(forkJoin(workers));
      case PLAIN -> new Crew(task -> new Thread(task).start(), () -> {});
      case ASYNC -> new Crew(Runnable::run, () -> {});
      case LOOPING -> looping(workers, earlierTask);
      case TOMCAT -> Inbound.tomcat(workers);
      case JDK_SERVER -> Inbound.httpServer(Executors.newFixedThreadPool(workers));
      case JDK_SERVER_UNBOUNDED -> Inbound.httpServer(threadPerTask());
    };
  }

  private static Crew of(ExecutorService executor) {
    return new Crew(executor, executor::shutdownNow);
  }

  @Override
  public void close() throws Exception {
    dismissal.close();
  }

  private static ExecutorService threadPerTask() throws ReflectiveOperationException {
    return Runtime.version().feature() < 21
        ? Executors.newCachedThreadPool()
        : (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  /** It adds no thread for one that blocks, or tasks that nest could take a whole pool. */
  private static ExecutorService forkJoin(int workers) {
    return new ForkJoinPool(
        workers,
        ForkJoinPool.defaultForkJoinWorkerThreadFactory,
        null,
        false,
        workers,
        workers,
        1,
        saturated -> true,
        1,
        MINUTES);
  }

  private static Crew looping(int workers, Task earlierTask) throws InterruptedException {
    BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    List<Thread> threads = new ArrayList<>();
    Semaphore ready = new Semaphore(0);
    for (int i = 0; i < workers; i++) {
      Thread thread = new Thread(() -> loop(earlierTask, ready, tasks));
      threads.add(thread);
      thread.start();
      ready.acquire();
    }
    return new Crew(tasks::add, () -> threads.forEach(Thread::interrupt));
  }

  private static void loop(Task earlierTask, Semaphore ready, BlockingQueue<Runnable> tasks) {
    try {
      try {
        earlierTask.run();
      } finally {
        ready.release();
      }
      while (true) {
        tasks.take().run();
      }
    } catch (InterruptedException expected) {
      // The crew is dismissed.
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
