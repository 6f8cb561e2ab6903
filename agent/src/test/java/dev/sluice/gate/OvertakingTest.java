package dev.sluice.gate;

import static dev.sluice.gate.Waiter.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** How often later arrivals may get ahead of a waiter. */
class OvertakingTest {
  private final Gate gate = new Gate(1);
  private final Queue<Permit> held = new ArrayDeque<>(List.of(gate.tryTake(0)));
  private final List<Waiter> served = new ArrayList<>();

  @Test
  void holdersThatKeepComingGoFirstEightTimesInARow() {
    assertThat(grantsAhead(join(0, 0, false), 1)).isEqualTo(8);
  }

  @Test
  void soDoThoseThatHoldMore() {
    assertThat(grantsAhead(join(1, 0, false), 2)).isEqualTo(8);
  }

  @Test
  void aPunctualWaiterLosesFourPlaces() {
    assertThat(grantsAhead(join(0, 0, true), 1)).isEqualTo(4);
  }

  @Test
  void aReservedPermitGoesToAHolderWhoeverIsNext() {
    gate.resize(2);
    gate.reserve(1, false);
    Waiter plain = join(0, 0, true);
    for (int i = 0; i < 20; i++) {
      join(1, 0, false).permit().release();
    }
    assertThat(plain.isDecided()).isFalse();
  }

  @Test
  void noMixOfPathsAndHoldersCostsAPunctualWaiterMore() {
    Random random = new Random(11);
    for (int step = 0; step < 3000; step++) {
      if (random.nextInt(100) < 55) {
        int depth = Math.max(0, random.nextInt(6) - 3);
        join(depth, random.nextInt(5), depth == 0 && random.nextBoolean());
      } else if (gate.waiting() > 0) {
        held.remove().release();
      }
    }
    assertThat(served).filteredOn(Waiter::isPunctual).hasSizeGreaterThan(100);
    for (int i = 0; i < served.size(); i++) {
      Waiter waiter = served.get(i);
      long later = served.subList(0, i).stream().filter(w -> w.serial > waiter.serial).count();
      assertThat(waiter.isPunctual() ? later : 0).isLessThanOrEqualTo(4);
    }
  }

  private int grantsAhead(Waiter victim, int rivalsDepth) {
    while (!victim.isDecided() && served.size() < 100) {
      join(rivalsDepth, 0, false);
      held.remove().release();
    }
    return served.indexOf(victim);
  }

  private Waiter join(int depth, long path, boolean punctual) {
    Waiter waiter =
        new Waiter(0, Patience.ENDLESS, NO_DEADLINE, depth) {
          @Override
          protected void wake() {
            served.add(this);
            held.add(permit());
          }

          @Override
          protected boolean isPunctual() {
            return punctual;
          }
        };
    gate.join(waiter, path, Integer.MAX_VALUE);
    return waiter;
  }
}
