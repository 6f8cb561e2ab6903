package dev.sluice.adapter.spawn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.support.TestClock;
import org.junit.jupiter.api.Test;

class BacklogTest {
  private static final int LIMIT = 100;

  private final TestClock clock = new TestClock();
  private final Backlog backlog = new Backlog(LIMIT, clock);
  private int unfinished;

  @Test
  void tasksThatWaitForTheirSpawnerCostTwentyWaitsAMillion() {
    spawnWhileStalled(1_000_000);
    assertThat(clock.now()).isEqualTo(20 * Backlog.LONGEST_WAIT);
  }

  @Test
  void theMarkSinksBackAsTasksFinish() {
    spawnWhileStalled(LIMIT + 63);
    long stalled = clock.now();
    for (int i = 0; i < 70; i++) {
      if (backlog.isFull(unfinished)) {
        backlog.awaitRoom(() -> --unfinished, () -> false);
      }
      unfinished++;
    }
    assertThat(unfinished).isEqualTo(LIMIT);
    assertThat(clock.now()).isEqualTo(stalled);

    spawnWhileStalled(3);
    assertThat(clock.now() - stalled)
        .as("the steps start again")
        .isEqualTo(2 * Backlog.LONGEST_WAIT);
  }

  @Test
  void anInterruptOrAShutdownEndsTheWait() {
    backlog.awaitRoom(() -> LIMIT, () -> true);
    Thread.currentThread().interrupt();
    backlog.awaitRoom(() -> LIMIT, () -> false);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(backlog.isFull(LIMIT)).isTrue();
  }

  private void spawnWhileStalled(int tasks) {
    for (int i = 0; i < tasks; i++) {
      if (backlog.isFull(unfinished)) {
        backlog.awaitRoom(
            () -> {
              clock.advanceMillis(500);
              return unfinished;
            },
            () -> false);
      }
      unfinished++;
    }
  }
}
