package dev.sluice.call;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Refusal;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Settings;
import dev.sluice.support.TestClock;
import dev.sluice.support.TestHeap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Who may wait past a library's timeout or queue bound. */
@Timeout(60)
class AllowanceTest {
  private static final Conditions ONE_SECOND = Conditions.of(Patience.ofMillis(1000));

  private final TestClock clock = new TestClock();
  private final TestHeap heap = new TestHeap();
  private final List<Alert> alerts = new CopyOnWriteArrayList<>();
  private final Resources resources =
      new Resources(
          Settings.of("http.limit=1"),
          clock,
          new Alerts(clock, alerts::add),
          TestDescriptors::new,
          heap);
  private final Call holder = admitted(Conditions.DEFAULT);
  private final Resource origin = holder.resource();
  private final ExecutorService worker = Executors.newSingleThreadExecutor();

  @AfterEach
  void end() {
    worker.shutdownNow();
  }

  @Test
  void aWorkerFailsAtItsLibrarysTimeoutWhileAFanOutStaysAndIsReported() throws Exception {
    Future<Object> fanOut = onNewThread(() -> block(ONE_SECOND));
    Future<Object> working = worker.submit(() -> block(ONE_SECOND));
    await(() -> origin.gate().waiting() == 2);

    passWhileCallsSucceed(1100);
    assertThat(refusal(working)).hasMessageContaining("its library's timeout passed");
    assertThat(refusal(working).getMessage()).doesNotContain("max-wait");
    await(() -> alerts.stream().anyMatch(a -> a.message().contains("past its library's timeout")));

    holder.succeed();
    assertThat(fanOut.get()).isEqualTo(1100 * TestClock.MILLISECOND);
  }

  @Test
  void aPlainThreadThatHasCalledBeforeMayBeAWorker() throws Exception {
    Future<Object> second =
        onNewThread(
            () -> {
              call().close();
              return block(ONE_SECOND);
            });
    await(() -> origin.gate().waiting() == 1);
    passWhileCallsSucceed(1100);
    assertThat(refusal(second).reason()).isEqualTo(Refusal.TIMEOUT);
  }

  @Test
  void maxWaitAppliesToAWorkerToo() throws Exception {
    resources.apply(Settings.of("http.limit=1,http.max-wait=forever"));
    Future<Object> working = worker.submit(() -> block(ONE_SECOND));
    await(() -> origin.gate().waiting() == 1);
    passWhileCallsSucceed(3000);

    holder.succeed();
    assertThat(working.get()).isEqualTo(3 * TestClock.SECOND);
  }

  @Test
  void anAsynchronousCallThatAWorkerBlocksOnFailsOnTime() throws Exception {
    Future<Object> working = worker.submit(() -> queue(ONE_SECOND).join());
    await(() -> origin.gate().waiting() == 1);
    passWhileCallsSucceed(1100);
    assertThat(refusal(working).reason()).isEqualTo(Refusal.TIMEOUT);
  }

  @Test
  void aWorkersFanOutDoesNot() throws Exception {
    Future<Object> working =
        worker.submit(
            () -> {
              CompletableFuture<Object> first = queue(ONE_SECOND);
              return CompletableFuture.anyOf(first, queue(ONE_SECOND)).join();
            });
    await(() -> origin.gate().waiting() == 2);
    passWhileCallsSucceed(1100);

    holder.succeed();
    assertThat(working.get()).isInstanceOf(Long.class);
  }

  @Test
  void sluicesOwnPauseCountsAgainstNobody() throws Exception {
    Future<Object> working = worker.submit(() -> block(ONE_SECOND));
    await(() -> origin.gate().waiting() == 1);

    resources.pauses().begin();
    clock.advanceMillis(3000);
    resources.pauses().end(3 * TestClock.SECOND);
    passWhileCallsSucceed(900);
    assertThat(origin.gate().waiting()).isOne();
    passWhileCallsSucceed(200);
    assertThat(refusal(working).reason()).isEqualTo(Refusal.TIMEOUT);
  }

  @Test
  void aLongWaitAtALimitOfSluicesOwnIsReportedThoughNothingFails() {
    CompletableFuture<Object> call = queue(Conditions.DEFAULT);
    passWhileCallsSucceed(4900);
    assertThat(alerts).isEmpty();
    passWhileCallsSucceed(200);
    await(() -> !alerts.isEmpty());
    assertThat(alerts.get(0).message()).contains("5.1 s", "sluice.http.limit");
    assertThat(call).isNotDone();
  }

  @Test
  void queueBoundsTheWaitersAtAllGatesTogether() throws Exception {
    resources.apply(Settings.of("http.limit=1,http.queue=2"));
    CompletableFuture<Object> atACap = queue(Conditions.DEFAULT.withCap(new Gate(0)));
    CompletableFuture<Object> atTheOrigin = queue(Conditions.DEFAULT);

    assertThat(refusal(queue(Conditions.DEFAULT.withCap(new Gate(0)))).reason())
        .isEqualTo(Refusal.QUEUE_FULL);
    assertThat(List.of(atACap, atTheOrigin)).noneMatch(Future::isDone);
  }

  @Test
  void pastTheLibrarysBoundCallsAreTakenOnlyWhileTheHeapHasRoom() throws Exception {
    Conditions bounded = Conditions.DEFAULT.withLibraryBound(3);
    heap.room = false;
    List<CompletableFuture<Object>> within = List.of(queue(bounded), queue(bounded));
    assertThat(refusal(queue(bounded))).hasMessageContaining("the heap has no room");

    heap.room = true;
    assertThat(queue(bounded)).isNotDone();
    assertThat(within).noneMatch(Future::isDone);
    assertThat(origin.gate().waiting()).isEqualTo(3);
  }

  @Test
  void onceNothingCompletesTheLineShrinksToTheLibrarysBound() throws Exception {
    Conditions bounded = Conditions.DEFAULT.withLibraryBound(2);
    CompletableFuture<Object> within = queue(bounded);
    CompletableFuture<Object> past = queue(bounded);
    origin.noteStillSince(clock.now());
    clock.advanceMillis(2001);

    assertThat(refusal(past)).hasMessageContaining("the client's own queue is full");
    assertThat(refusal(queue(bounded)).reason()).isEqualTo(Refusal.QUEUE_FULL);
    assertThat(within).isNotDone();
  }

  @Test
  void aNearlyFullHeapFailsOnlyThoseThatTheLibraryWouldHaveFailed() throws Exception {
    CompletableFuture<Object> overdue = queue(ONE_SECOND);
    passWhileCallsSucceed(1100);
    heap.nearlyFull = true;
    CompletableFuture<Object> fresh = queue(ONE_SECOND);

    assertThat(refusal(overdue).reason()).isEqualTo(Refusal.BACKLOG);
    assertThat(fresh).isNotDone();
  }

  /** Ticks the gate here too, so that the test need not wait for the pacer. */
  private void passWhileCallsSucceed(long millis) {
    for (long passed = 0; passed < millis; passed += 100) {
      clock.advanceMillis(100);
      holder.progressed();
      origin.gate().tick(resources.pauses().atGates(clock.now()));
    }
  }

  private Call call() {
    return resources.call(Kind.HTTP, "http://shop:80");
  }

  private Call admitted(Conditions conditions) {
    Call call = call();
    assertThat(call.tryAdmit(conditions)).isTrue();
    return call;
  }

  private Object block(Conditions conditions) throws InterruptedException {
    try {
      return call().admit(conditions);
    } catch (Rejection rejection) {
      return rejection;
    }
  }

  private CompletableFuture<Object> queue(Conditions conditions) {
    Outcome outcome = new Outcome();
    call().admitLater(conditions, outcome);
    return outcome;
  }

  private static Rejection refusal(Future<Object> call) throws Exception {
    return (Rejection) call.get(30, SECONDS);
  }

  private static Future<Object> onNewThread(Callable<Object> call) {
    FutureTask<Object> task = new FutureTask<>(call);
    new Thread(task).start();
    return task;
  }

  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.interrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(50_000);
    }
  }
}
