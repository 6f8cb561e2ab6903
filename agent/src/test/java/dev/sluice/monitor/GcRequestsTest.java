package dev.sluice.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.alert.Alerts;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.settings.Settings;
import dev.sluice.support.TestClock;
import dev.sluice.support.TestHeap;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GcRequestsTest {
  private final TestClock clock = new TestClock();
  private final Backoff backoff = new Backoff();
  private final TestHeap heap = new TestHeap();
  private final TestGarbage garbage = new TestGarbage();
  private final Resources resources =
      new Resources(
          Settings.of(""), clock, new Alerts(clock, alert -> {}), TestDescriptors::new, heap);
  private final GcRequests gcRequests = new GcRequests(resources, Runnable::run, garbage);
  private long pauseMillis = 10;
  private int phases = 1;
  private int collections;

  GcRequestsTest() {
    garbage.during = this::collect;
  }

  @Test
  void backsOffWhileItFindsNothing() {
    askForSeconds(600, () -> {});
    assertThat(collections).isEqualTo(7);
  }

  @Test
  void theBackOffLastsAcrossQuietSpells() {
    for (int burst = 0; burst < 100; burst++) {
      gcRequests.request(backoff);
      clock.advanceMillis(7000);
    }
    assertThat(collections).isEqualTo(7);
  }

  @Test
  void aLongPauseIsForeseenTheFirstTimeToo() {
    heap.live = 2L << 30;
    askForSeconds(10, () -> {});
    assertThat(collections).isZero();

    garbage.means = Garbage.Means.EITHER;
    gcRequests.request(backoff);
    assertThat(garbage.cycles).isOne();
    assertThat(collections).isZero();
  }

  @Test
  void aPauseThatWasLongerThanForeseenIsNotRepeated() {
    pauseMillis = 400;
    for (int i = 0; i < 100; i++) {
      gcRequests.request(backoff);
      clock.advanceMillis(10_000);
    }
    assertThat(collections).isOne();
  }

  @Test
  void everyPauseIsReported() {
    List<Long> pauses = new ArrayList<>();
    resources.addListener(
        new Resources.Listener() {
          @Override
          public void added(Resource resource) {}

          @Override
          public void collected(long pauseNanos) {
            pauses.add(pauseNanos / TestClock.MILLISECOND);
          }
        });
    askForSeconds(1, () -> {});
    assertThat(pauses).containsExactly(10L, 10L);
  }

  @Test
  void longPausesStayUnderOnePercentEvenWhenEachFindsALeak() {
    pauseMillis = 500;
    askForSeconds(970, backoff::foundSomething); // And 30 s granted in advance.
    assertThat(collections).isEqualTo(20);
  }

  @Test
  void aProofThatTakesTwoCollectionsGetsBothAtOnceAndPaysLater() {
    pauseMillis = 500;
    Runnable halfProof =
        () -> {
          backoff.foundSomething();
          gcRequests.needsAnother();
        };
    askForSeconds(2, halfProof);
    assertThat(collections).isEqualTo(2);
    askForSeconds(970, halfProof);
    assertThat(collections).isEqualTo(20);
  }

  @Test
  void aConcurrentCollectionIsNoLongPause() {
    pauseMillis = 50;
    phases = 10;
    garbage.means = Garbage.Means.CONCURRENT;
    askForSeconds(8, backoff::foundSomething);
    assertThat(collections).isEqualTo(10);
  }

  @Test
  void shortPausesLeaveMostOfTheTimeToTheApplication() {
    askForSeconds(10, backoff::foundSomething);
    assertThat(collections * pauseMillis).isBetween(2000L, 2500L);
  }

  @Test
  void aVerdictWaitsForACollectionWhateverTheBackOff() {
    askForSeconds(100, () -> {});
    long stalledAt = clock.now();
    int before = collections;

    assertThat(gcRequests.hasLookedSince(stalledAt)).isFalse();
    clock.advanceMillis(50);
    assertThat(gcRequests.hasLookedSince(stalledAt)).isTrue();
    assertThat(collections).isEqualTo(before + 1);
  }

  @Test
  void whenForbiddenItNeverCollectsAndHoldsUpNoVerdict() {
    resources.apply(Settings.of("leak.request-gc=false"));
    askForSeconds(10, () -> {});

    assertThat(gcRequests.hasLookedSince(0)).isTrue();
    assertThat(collections).isZero();
  }

  private void collect() {
    collections++;
    for (int i = 0; i < phases; i++) {
      clock.advanceMillis(pauseMillis);
      gcRequests.noteRunning();
    }
  }

  private void askForSeconds(long seconds, Runnable afterEach) {
    while (clock.now() < seconds * TestClock.SECOND) {
      if (backoff.isDue(clock.now())) {
        gcRequests.collect(backoff, pauseMillis > 250, "a test asks");
      }
      afterEach.run();
      clock.advanceMillis(5);
    }
  }
}
