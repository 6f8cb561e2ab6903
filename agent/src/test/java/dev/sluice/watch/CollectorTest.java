package dev.sluice.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.support.TestClock;
import org.junit.jupiter.api.Test;

class CollectorTest {
  private final TestClock clock = new TestClock();
  private final Backoff backoff = new Backoff();
  private boolean allowed = true;
  private long pauseMillis = 10;
  private int phases = 1;
  private int collections;
  private final Collector collector =
      new Collector(clock, () -> allowed, Runnable::run, this::collect);

  @Test
  void backsOffWhileItFindsNothing() {
    askForSeconds(600, () -> {});
    assertThat(collections).isBetween(10, 20);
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
          collector.needsAnother();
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

    assertThat(collector.hasLookedSince(stalledAt)).isFalse();
    clock.advanceMillis(50);
    assertThat(collector.hasLookedSince(stalledAt)).isTrue();
    assertThat(collections).isEqualTo(before + 1);
  }

  @Test
  void whenForbiddenItNeverCollectsAndHoldsUpNoVerdict() {
    allowed = false;
    askForSeconds(10, () -> {});

    assertThat(collector.hasLookedSince(0)).isTrue();
    assertThat(collections).isZero();
  }

  private void collect() {
    collections++;
    for (int i = 0; i < phases; i++) {
      clock.advanceMillis(pauseMillis);
      collector.noteRunning();
    }
  }

  private void askForSeconds(long seconds, Runnable afterEach) {
    while (clock.now() < seconds * TestClock.SECOND) {
      collector.request(backoff);
      afterEach.run();
      clock.advanceMillis(5);
    }
  }
}
