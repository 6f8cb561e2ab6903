package dev.sluice.gate;

import static dev.sluice.support.Clock.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One call has a route's only permit and waits for the total. Another waits for the route. */
class FeedersTest {
  private static final Patience PATIENCE = Patience.ofMillis(1000);

  private final Gate route = new Gate(0);
  private final Gate total = new Gate(0);
  private final Waiter ahead = waiter(Patience.ENDLESS, List.of(route));
  private final Waiter behind = waiter(PATIENCE, List.of());
  private long now;

  @BeforeEach
  void queue() {
    total.join(ahead, 0, Integer.MAX_VALUE);
    route.join(behind, 0, Integer.MAX_VALUE);
  }

  @Test
  void bothWaitWhileOtherRoutesSucceed() {
    while (now < 5000 * MILLISECOND) {
      total.noteSuccess();
      tick(100);
    }
    assertThat(List.of(ahead, behind)).noneMatch(Waiter::isDecided);
  }

  @Test
  void bothFailOnePatienceAfterTheLastSuccess() {
    total.noteSuccess();
    tick(500);
    tick(1000);
    assertThat(List.of(ahead, behind)).noneMatch(Waiter::isDecided);

    tick(1);
    assertThat(List.of(ahead, behind)).allMatch(waiter -> waiter.refusal() == Refusal.OUTAGE);
  }

  private void tick(long millis) {
    now += millis * MILLISECOND;
    total.tick(now);
    route.tick(now);
  }

  private static Waiter waiter(Patience patience, List<Gate> earlier) {
    return new Waiter(0, patience, Waiter.NO_DEADLINE, 0) {
      @Override
      protected void wake() {}

      @Override
      protected List<Gate> earlierGates() {
        return earlier;
      }

      @Override
      protected Patience outagePatience() {
        return PATIENCE;
      }
    };
  }
}
