package dev.sluice.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.fleet.Simulation.Node;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Processes of this release and of 0.1.0, each with its own script, on one server. */
class UpgradeTest {
  private static final String LIMIT = "jdbc.fleet-limit=12";

  private final Simulation fleet = new Simulation();

  @Test
  void aRollingUpgradeKeepsOneLimitAndThenPartsTheDatabases() {
    Node old = released(50);
    fleet.settle();
    fleet.join(LIMIT, 50, "jdbc:test://a");
    fleet.join(LIMIT, 50, "jdbc:test://b");
    fleet.run(1500);
    assertThat(fleet.shares()).containsExactly(4, 4, 4);
    assertThat(fleet.peak).isEqualTo(12);

    old.exit();
    fleet.run(2000);
    assertThat(fleet.shares()).containsExactly(12, 12);
  }

  @Test
  void aRollbackFindsWhatTheNewProcessesHold() {
    fleet.join(LIMIT, 50);
    fleet.settle();
    released(50);
    fleet.run(1500);
    assertThat(fleet.shares()).containsExactly(6, 6);
    assertThat(fleet.peak).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void theLimitHoldsAsBothReleasesComeAndGo(int seed) {
    Random random = new Random(seed);
    fleet.join(LIMIT, 50);
    fleet.settle();
    for (int round = 0; round < 60; round++) {
      Node node = fleet.nodes.get(random.nextInt(fleet.nodes.size()));
      switch (random.nextInt(fleet.nodes.size() > 1 ? 8 : 2)) {
        case 0 -> released(random.nextInt(20));
        case 1 -> fleet.join(LIMIT, random.nextInt(20));
        case 2, 3, 4 -> node.exit();
        case 5 -> node.callMillis = 25L << random.nextInt(6);
        default -> node.callers = random.nextInt(20);
      }
      fleet.run(25 + random.nextInt(900));
    }
    assertThat(fleet.peak).isEqualTo(12);
  }

  private Node released(int callers) {
    Node node = fleet.join(LIMIT, callers);
    node.released = true;
    return node;
  }
}
