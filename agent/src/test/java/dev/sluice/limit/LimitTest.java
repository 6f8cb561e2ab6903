package dev.sluice.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.settings.Policy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LimitTest {
  private final AtomicInteger size = new AtomicInteger(10);

  @Test
  void poolsLimitFollowsItsSizeUpToTheSetting() {
    Limit automatic = Limit.ofPool(Policy.AUTO, size::get);
    Limit six = Limit.ofPool(6, size::get);
    assertThat(automatic.permits()).isEqualTo(10);
    assertThat(six.permits()).isEqualTo(6);

    size.set(4);
    assertThat(automatic.permits()).isEqualTo(4);
    assertThat(six.permits()).isEqualTo(4);
  }

  @Test
  void poolWithNoSizeStillLetsACallerInToHearItsError() {
    assertThat(Limit.ofPool(Policy.AUTO, () -> -1).permits()).isOne();
  }

  @Test
  void noLimitLeavesThePoolToQueueItsCallers() {
    assertThat(Limit.ofPool(Policy.UNLIMITED, size::get).permits()).isEqualTo(Policy.UNLIMITED);
  }

  @Test
  void numberReplacesTheAutomaticLimitOfSockets() {
    assertThat(Limit.ofSockets(Policy.AUTO, size::get).permits()).isEqualTo(10);
    assertThat(Limit.ofSockets(50, size::get).permits()).isEqualTo(50);
  }
}
