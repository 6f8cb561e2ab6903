package shop.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class JoinTest {
  @Test
  void fanInKeepsInputOrderWhenCallsFinishBackwardsAndOneFails() {
    List<CompletableFuture<String>> calls =
        List.of(new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
    List<String> delivered = new ArrayList<>();
    CompletableFuture<Void> all =
        Join.inInputOrder(
            List.of(0, 1, 2),
            calls::get,
            (input, call) -> delivered.add(input + call.exceptionally(e -> "failed").join()));

    assertThat(calls).allMatch(call -> call.getNumberOfDependents() > 0, "started");
    calls.get(2).complete("c");
    calls.get(1).completeExceptionally(new IOException());
    assertThat(delivered).isEmpty();
    calls.get(0).complete("a");

    assertThat(delivered).containsExactly("0a", "1failed", "2c");
    assertThat(all).isCompleted();
  }

  @Test
  void firstErrorCancelsTheRestAndIsTheOneThrown() {
    CountDownLatch running = new CountDownLatch(5);
    AtomicInteger interrupted = new AtomicInteger();
    IOException first = new IOException("first");
    Task endless =
        () -> {
          running.countDown();
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            interrupted.incrementAndGet();
            throw e;
          }
        };
    List<Task> tasks = new ArrayList<>(Collections.nCopies(5, endless));
    tasks.add(
        () -> {
          running.await();
          throw first;
        });

    assertThatThrownBy(() -> Join.untilFirstError(tasks)).cause().isSameAs(first);
    assertThat(interrupted).hasValue(5);
  }

  @Test
  void withoutAnErrorEveryTaskRuns() throws Exception {
    AtomicInteger ran = new AtomicInteger();
    Join.untilFirstError(Collections.<Task>nCopies(20, ran::incrementAndGet));
    assertThat(ran).hasValue(20);
  }
}
