package shop.tasks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Two ways to start everything at once and gather the endings. Neither bounds concurrency. */
public final class Join {
  private Join() {}

  /**
   * Starts a call for every input, then hands each finished call to {@code sink} in input order,
   * whatever order they finish in. A failed call keeps its place.
   */
  public static <I, O> CompletableFuture<Void> inInputOrder(
      List<I> inputs,
      Function<I, CompletableFuture<O>> call,
      BiConsumer<I, CompletableFuture<O>> sink) {
    CompletableFuture<Void> delivered = CompletableFuture.allOf();
    for (I input : inputs) {
      CompletableFuture<O> output = call.apply(input);
      delivered =
          delivered.runAfterBoth(
              output.handle((value, failure) -> true), () -> sink.accept(input, output));
    }
    return delivered;
  }

  /**
   * Runs every task on a thread of its own. The first to fail interrupts the rest, and is thrown
   * once they have ended.
   */
  public static void untilFirstError(List<Task> tasks)
      throws ExecutionException, InterruptedException {
    ExecutorService threads = Threads.perTask();
    CompletionService<Boolean> endings = new ExecutorCompletionService<>(threads);
    List<Future<Boolean>> started = new ArrayList<>();
    try {
      for (Task task : tasks) {
        started.add(
            endings.submit(
                () -> {
                  task.run();
                  return true;
                }));
      }
      for (int i = 0; i < started.size(); i++) {
        endings.take().get();
      }
    } finally {
      started.forEach(task -> task.cancel(true));
      threads.shutdown();
      threads.awaitTermination(30, TimeUnit.SECONDS);
    }
  }
}
