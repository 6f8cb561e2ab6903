package dev.sluice.gate;

import static dev.sluice.gate.Waiter.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GateTest {
  private static final int ANY_QUEUE = Integer.MAX_VALUE;
  private static final long PATIENCE = 1000;
  private static final Patience QUEUEING = new Patience(PATIENCE, true);
  private static final Patience NEVER_QUEUEING = new Patience(PATIENCE, false);

  private final Gate gate = new Gate(1);
  private final List<TestWaiter> woken = new ArrayList<>();

  @Test
  void aSecondReleaseDoesNotLiftTheLimit() {
    Permit first = gate.tryTake(0);
    assertThat(first.release()).isTrue();
    assertThat(gate.tryTake(0)).isNotNull();

    assertThat(first.release()).isFalse();
    assertThat(gate.tryTake(0)).isNull();
  }

  @Test
  void waitersAreServedInOrderOfArrivalAndNewcomersDoNotOvertake() {
    Permit held = gate.tryTake(0);
    List<TestWaiter> waiters = join(3, 0);

    held.release();
    assertThat(gate.tryTake(0)).isNull();
    assertThat(drain()).isEqualTo(waiters);
    assertThat(gate.tryTake(0)).isNotNull();
  }

  @Test
  void aGrantThatRacesACancelIsPassedOn() {
    Permit held = gate.tryTake(0);
    List<TestWaiter> waiters = join(2, 0);
    held.release();

    gate.cancel(waiters.get(0));
    gate.cancel(waiters.get(0));

    assertThat(waiters.get(1).permit()).isNotNull();
    assertThat(gate.active()).isEqualTo(1);
  }

  @Test
  void aCancelledWaiterIsNeverWoken() {
    Permit held = gate.tryTake(0);
    gate.cancel(join(1, 0).get(0));
    held.release();

    assertThat(woken).isEmpty();
    assertThat(gate.active()).isZero();
  }

  @Test
  void aDeadlineFailsItsWaiterExactlyOnTime() {
    gate.tryTake(0);
    TestWaiter later = join(waiter(0, Patience.ENDLESS, 500, 0));
    TestWaiter sooner = join(waiter(0, Patience.ENDLESS, 250, 0));

    gate.tick(249);
    assertThat(woken).isEmpty();
    gate.tick(250);
    assertThat(woken).containsExactly(sooner);
    assertThat(sooner.refusal()).isEqualTo(Refusal.TIMEOUT);
    assertThat(later.isDecided()).isFalse();
  }

  @Test
  void aDeadlineAlreadyPastTakesAFreePermitButNeverWaits() {
    assertThat(join(waiter(7, Patience.ENDLESS, 7, 0)).permit()).isNotNull();
    assertThat(join(waiter(7, Patience.ENDLESS, 7, 0)).refusal()).isEqualTo(Refusal.TIMEOUT);
  }

  @Test
  void theWaiterAfterAFullQueueIsRefusedAtOnce() {
    gate.tryTake(0);
    for (int i = 0; i < 3; i++) {
      gate.join(waiter(0, QUEUEING, NO_DEADLINE, 0), 0, 2);
    }

    assertThat(woken).singleElement().extracting(Waiter::refusal).isEqualTo(Refusal.QUEUE_FULL);
    assertThat(gate.waiting()).isEqualTo(2);
  }

  @Test
  void growingGrantsAtOnceAndShrinkingTakesNothingBack() {
    Permit held = gate.tryTake(0);
    List<TestWaiter> waiters = join(3, 0);
    gate.resize(3);
    assertThat(woken).isEqualTo(waiters.subList(0, 2));

    gate.resize(1);
    held.release();
    waiters.get(0).permit().release();
    assertThat(waiters.get(2).isDecided()).isFalse();
    waiters.get(1).permit().release();
    assertThat(waiters.get(2).permit()).isNotNull();
  }

  @Test
  void callersThatHoldMostGoFirst() {
    Permit held = gate.tryTake(0);
    TestWaiter newcomer = join(waiter(0, QUEUEING, NO_DEADLINE, 0));
    TestWaiter holdsOne = join(waiter(0, QUEUEING, NO_DEADLINE, 1));
    TestWaiter holdsTwo = join(waiter(0, QUEUEING, NO_DEADLINE, 2));

    held.release();
    assertThat(drain()).containsExactly(holdsTwo, holdsOne, newcomer);
  }

  @Test
  void aReserveIsOnlyForCallersThatHoldAPermit() {
    gate.resize(3);
    gate.reserve(2, false);

    assertThat(gate.tryTake(0)).isNotNull();
    assertThat(gate.tryTake(0)).isNull();
    assertThat(gate.tryTake(1)).isNotNull();
    assertThat(gate.tryTake(1)).isNotNull();
  }

  @Test
  void aGradedReserveKeepsItsLastPermitForTheDeepestCaller() {
    gate.resize(3);
    gate.reserve(2, true);
    gate.tryTake(0);

    assertThat(gate.tryTake(1)).isNotNull();
    assertThat(gate.tryTake(1)).isNull();
    assertThat(gate.tryTake(2)).isNotNull();
  }

  @Test
  void aReserveAsLargeAsTheLimitStillAdmitsOneCaller() {
    gate.reserve(5, false);
    assertThat(gate.tryTake(0)).isNotNull();
  }

  @Test
  void aLoneCallPathIsServedWithinTwoGrantsBehindABatch() {
    Permit held = gate.tryTake(0);
    List<TestWaiter> batch = join(100, 1);
    TestWaiter healthCheck = join(1, 2).get(0);

    held.release();
    List<TestWaiter> served = drain();
    assertThat(served.indexOf(healthCheck)).isEqualTo(1);
    served.remove(healthCheck);
    assertThat(served).isEqualTo(batch);
  }

  @Test
  void aShortLineIgnoresCallPaths() {
    Permit held = gate.tryTake(0);
    List<TestWaiter> arrived = new ArrayList<>(join(3, 1));
    arrived.addAll(join(1, 2));

    held.release();
    assertThat(drain()).isEqualTo(arrived);
  }

  @Test
  void overdueWaitersGetOneGrantInTenNewestFirst() {
    Permit held = gate.tryTake(0);
    List<TestWaiter> overdue = join(3, 0);
    gate.noteSuccess();
    gate.tick(PATIENCE + 1);
    for (int i = 0; i < 20; i++) {
      join(waiter(PATIENCE + 1, QUEUEING, NO_DEADLINE, 0));
    }

    held.release();
    List<TestWaiter> served = drain();
    assertThat(overdue.stream().map(served::indexOf)).containsExactly(22, 19, 9);
  }

  @Test
  void anOutageFailsWaitersJustAfterOnePatience() {
    gate.tryTake(0);
    TestWaiter plain = join(1, 0).get(0);
    TestWaiter nested = join(waiter(0, QUEUEING, NO_DEADLINE, 1));

    gate.tick(PATIENCE);
    assertThat(woken).isEmpty();
    gate.tick(PATIENCE + 1);
    assertThat(plain.refusal()).isEqualTo(Refusal.OUTAGE);
    assertThat(nested.refusal()).isEqualTo(Refusal.OUTAGE);
  }

  @Test
  void forALibraryThatNeverQueuesAnOutageTakesAFailure() {
    gate.tryTake(0);
    TestWaiter waiter = join(waiter(0, NEVER_QUEUEING, NO_DEADLINE, 0));

    gate.tick(3 * PATIENCE);
    assertThat(woken).isEmpty();
    gate.noteFailure();
    gate.tick(3 * PATIENCE);
    assertThat(waiter.refusal()).isEqualTo(Refusal.OUTAGE);
  }

  @Test
  void silenceWithoutAFailureEndsAfterTenPatiences() {
    gate.tryTake(0);
    TestWaiter waiter = join(waiter(0, NEVER_QUEUEING, NO_DEADLINE, 0));

    gate.tick(10 * PATIENCE);
    assertThat(woken).isEmpty();
    gate.tick(10 * PATIENCE + 1);
    assertThat(waiter.refusal()).isEqualTo(Refusal.OUTAGE);
  }

  @Test
  void anEndlessPatienceOutlastsAnyOutage() {
    gate.tryTake(0);
    join(waiter(0, Patience.ENDLESS, NO_DEADLINE, 0));
    join(waiter(0, Patience.ENDLESS, NO_DEADLINE, 1));

    gate.noteFailure();
    gate.tick(Long.MAX_VALUE / 2);
    assertThat(woken).isEmpty();
  }

  @Test
  void anOverdraftIsPaidBackBeforeTheNextGrant() {
    gate.tryTake(0);
    List<TestWaiter> waiters = join(2, 0);

    assertThat(gate.letThrough(waiters.get(1))).isTrue();
    assertThat(gate.refuse(waiters.get(1), Refusal.DEADLOCK)).isFalse();
    assertThat(gate.active()).isEqualTo(2);
    waiters.get(1).permit().release();
    assertThat(waiters.get(0).isDecided()).isFalse();
  }

  @Test
  void closingFailsEveryWaiterOnce() {
    gate.tryTake(0);
    join(2, 0);
    gate.close();
    join(1, 0);

    assertThat(woken).hasSize(3).allMatch(w -> w.refusal() == Refusal.CLOSED && w.wakes == 1);
  }

  private TestWaiter waiter(long arrived, Patience patience, long deadline, int depth) {
    return new TestWaiter(arrived, patience, deadline, depth, woken::add);
  }

  private TestWaiter join(TestWaiter waiter) {
    gate.join(waiter, 0, ANY_QUEUE);
    return waiter;
  }

  private List<TestWaiter> join(int count, long path) {
    List<TestWaiter> waiters =
        IntStream.range(0, count).mapToObj(i -> waiter(0, QUEUEING, NO_DEADLINE, 0)).toList();
    waiters.forEach(waiter -> gate.join(waiter, path, ANY_QUEUE));
    return waiters;
  }

  /** Has each waiter return its permit as soon as it is served. */
  private List<TestWaiter> drain() {
    for (int i = 0; i < woken.size(); i++) {
      woken.get(i).permit().release();
    }
    return woken;
  }
}
