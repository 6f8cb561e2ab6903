package dev.sluice.gate;

import static dev.sluice.gate.Traffic.CAPACITY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.gate.Traffic.Group;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bursts drain, overload sheds, outages fail on time. All times are in patiences. */
class WaitingRuleTest {
  private final Traffic traffic = new Traffic();

  @ParameterizedTest
  @CsvSource({"0.6, 0.8", "0.3, 1.3", "0.45, 1.45"})
  void aBurstWithinAPatienceDrainsWithNoFailure(double from, double to) {
    Group batch = traffic.arrivals(new Group(), 5000 / (to - from), from, to);

    assertThat(traffic.runUntil(25)).isZero();
    assertThat(batch.refused).isZero();
    assertThat(batch.served).isGreaterThan(4800);
  }

  @Test
  void ofTwoBurstsOnlyCallsOlderThanTenPatiencesCanFail() {
    Group first = traffic.arrivals(new Group(), 9000, 0, 0.2);
    Group second = traffic.arrivals(new Group(), 9000, 4, 4.2);

    assertThat(traffic.runUntil(20)).isZero();
    assertThat(second.refused).isZero();
    assertThat(first.served + second.served).isGreaterThan(2700);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.5, 0.8})
  void liveTrafficIsNotStuckBehindABurst(double load) {
    Group batch = burst();
    Group live = traffic.arrivals(new Group(), load * CAPACITY, 0, 160);

    assertThat(traffic.runUntil(165)).isZero();
    assertThat(batch.refused + live.refused).isZero();
    assertThat(live.waitAt(0.99)).isLessThan(1.05);
  }

  @Test
  void aLiveSpikeDoesNotShedTheBurstBeforeIt() {
    Group batch = burst();
    Group live = traffic.arrivals(new Group(), 1.15 * CAPACITY, 5, 8);

    assertThat(traffic.runUntil(30)).isZero();
    assertThat(batch.refused + live.refused).isZero();
    // A plain queue would have them wait about 17, behind what is left of the burst.
    assertThat(live.waitAt(0.99)).isLessThan(3);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1.1, 2})
  void overloadIsShedAndTheRestIsServedPromptly(double load) {
    Group live = traffic.arrivals(new Group(), load * CAPACITY, 0, 120);

    assertThat(traffic.runUntil(125)).isZero();
    assertThat((double) live.served).isGreaterThan(0.97 * CAPACITY * 120);
    assertThat(live.refused).isPositive();
    assertThat(live.waitAt(0.99)).isLessThan(3);
  }

  @Test
  void overloadInPulsesKeepsWaitsBounded() {
    Group live = new Group();
    for (int start = 0; start < 60; start += 2) {
      traffic.arrivals(live, 5000, start, start + 0.2);
    }

    assertThat(traffic.runUntil(80)).isZero();
    assertThat((double) live.served).isGreaterThan(CAPACITY * 60);
    assertThat(live.waitAt(1)).isLessThan(18);
  }

  @Test
  void aThreadPoolOnASlowDatabaseKeepsItBusyAndMostCallsEndOnTime() {
    traffic.serviceTime(start -> traffic.exponential(3));
    Group workers = traffic.workers(200);

    traffic.runUntil(100);
    assertThat(workers.served).isGreaterThan(2850);
    // A plain queue would have every call wait over 6. The tail here depends on the seed.
    assertThat(workers.waitAt(0.5)).isLessThan(1.05);
  }

  @Test
  void whenCallsHangWaitersFailAfterOnePatience() {
    traffic.serviceTime(start -> start > 2 ? Double.POSITIVE_INFINITY : 0.04);
    Group live = traffic.arrivals(new Group(), 150, 0, 10);

    assertThat(traffic.runUntil(12)).isZero();
    assertThat(live.refused).isGreaterThan(1000);
    assertThat(live.waitAt(1)).isBetween(1.0, 1.05);
  }

  @Test
  void callsThatFailSlowlyDoNotKeepABurstWaiting() {
    traffic.serviceTime(start -> 0.8);
    traffic.failEveryCall();
    Group batch = burst();

    assertThat(traffic.runUntil(3)).isZero();
    assertThat(batch.served).isEqualTo(20);
    assertThat(batch.waitAt(1)).isBetween(1.0, 1.05);
  }

  private Group burst() {
    return traffic.arrivals(new Group(), 25_000, 0.6, 0.8);
  }
}
