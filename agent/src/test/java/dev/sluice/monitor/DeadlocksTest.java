package dev.sluice.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.call.Activity;
import dev.sluice.call.Call;
import dev.sluice.call.Caller;
import dev.sluice.gate.Refusal;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeadlocksTest {
  private final CountDownLatch bothHold = new CountDownLatch(2);
  private Scene scene = new Scene("", 2);
  private Activity activity = Activity.UNKNOWN;

  @AfterEach
  void end() {
    scene.close();
  }

  @Test
  void nestedBorrowsCostOneCallAfterTwoSecondsAndACollection() {
    twice(this::nest);
    scene.passMillis(1950);
    assertThat(scene.refusals).isEmpty();

    scene.passMillis(300);
    assertThat(scene.refusals).containsExactly(Refusal.DEADLOCK);
    assertThat(scene.garbage.collections).isPositive();
    assertThat(scene.deadlocks()).hasSize(1);
    assertThat(scene.pool.learnedReserve()).isOne();
  }

  @Test
  void aCollectionThatWouldBeLongHoldsUpNoVerdict() {
    scene.heap.live = 1L << 32;
    twice(this::nest);
    scene.passMillis(2200);
    assertThat(scene.refusals).containsExactly(Refusal.DEADLOCK);
    assertThat(scene.garbage.collections).isZero();
  }

  @Test
  void aConnectionThatIsRunningAStatementIsNotStuck() {
    activity = Scene.activity(true, null);
    twice(this::nest);
    assertLeftAlone();
  }

  @Test
  void norIsOneThatAnotherThreadHasUsed() {
    activity = Scene.activity(false, Caller.current());
    twice(this::nest);
    assertLeftAlone();
  }

  @Test
  void aThreadThatHasMovedOnToAnotherTaskLosesNoCall() {
    twice(
        () -> {
          for (Scene.Script task : List.<Scene.Script>of(this::hold, scene::borrow)) {
            task.run();
          }
        });
    assertOnlyReportedAndLate();
  }

  @Test
  void norDoesALoopThatMayHandOnWhatItOpens() {
    twice(
        () -> {
          for (int i = 0; i < 2; i++) {
            hold();
          }
        });
    assertOnlyReportedAndLate();
  }

  @Test
  void norDoesACoroutine() {
    twice(this::invokeSuspend);
    assertOnlyReportedAndLate();
  }

  @Test
  void aLimitOfSluicesOwnGivesWay() {
    scene = new Scene("jdbc.limit=2", 10);
    twice(this::nest);
    scene.passMillis(600);

    assertThat(scene.refusals).isEmpty();
    assertThat(scene.calls).hasSizeGreaterThan(2);
    assertThat(scene.deadlocks()).hasSize(1);
  }

  private void twice(Scene.Script script) {
    scene.start(script);
    scene.start(script);
    scene.awaitWaiters(2);
  }

  private void assertLeftAlone() {
    scene.passMillis(25_000);
    assertThat(scene.refusals).isEmpty();
    assertThat(scene.deadlocks()).isEmpty();
    assertThat(scene.garbage.collections).isZero();
  }

  private void assertOnlyReportedAndLate() {
    scene.passMillis(9900);
    assertThat(scene.deadlocks()).isEmpty();
    scene.passMillis(5000);
    assertThat(scene.deadlocks()).singleElement().asString().contains("not certain");
    assertThat(scene.refusals).isEmpty();
  }

  private void nest() throws Exception {
    Call outer = hold();
    try {
      scene.borrow().giveBack();
    } finally {
      outer.giveBack();
    }
  }

  /** Named as Kotlin names a coroutine's body. */
  private void invokeSuspend() throws Exception {
    nest();
  }

  private Call hold() throws Exception {
    Call call = scene.borrow();
    call.followWith(activity);
    bothHold.countDown();
    bothHold.await();
    return call;
  }
}
