package dev.sluice.report.meters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.descriptors.Budget;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.resource.FleetState;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Policy;
import dev.sluice.support.Clock;
import dev.sluice.support.TestClock;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RegistriesTest {
  private final TestClock clock = new TestClock();
  private final Budget budget = new Budget(new TestDescriptors(), clock, Policy.AUTO);
  private final Registries registries = new Registries(clock);
  private final Series series = new Series(Kind.JDBC, "pool:orders", 0);
  private final MeterRegistry a = new SimpleMeterRegistry();
  private final MeterRegistry b = new SimpleMeterRegistry();

  @Test
  void overlappingCompositesReachEachLeafOnce() {
    MeterRegistry c = new SimpleMeterRegistry();
    MeterRegistry left = new CompositeMeterRegistry().add(a).add(b);
    MeterRegistry right = new CompositeMeterRegistry().add(b).add(c);
    List<MeterRegistry> all = List.of(a, b, c, left, right);
    all.forEach(registry -> registries.sight(registry, null));
    settle();

    series.recorder().held(5);
    assertThat(all.subList(0, 4))
        .allSatisfy(registry -> assertThat(registry.get("sluice.hold").timer().count()).isOne());
  }

  @Test
  void theCompositeWithCommonTagsIsTheOneUsed() {
    MeterRegistry inner = new CompositeMeterRegistry().add(a);
    MeterRegistry outer = new CompositeMeterRegistry().add(inner);
    outer.config().commonTags("app", "shop");
    registries.sight(inner, null);
    registries.sight(outer, null);
    settle();
    assertThat(a.getMeters())
        .isNotEmpty()
        .allMatch(meter -> "shop".equals(meter.getId().getTag("app")));
    assertThat(List.of(inner, outer)).filteredOn(r -> r.getMeters().isEmpty()).containsOnly(inner);
  }

  @Test
  void aRegistryIsEmptiedForAChangeAndFilledOnceItHasSettled() {
    Sighting sighting = registries.sight(a, null);
    settle();
    assertThat(sighting.beginChange()).isTrue();
    settle();
    assertThat(a.getMeters()).isEmpty();

    sighting.endChange(clock.now());
    clock.advanceMillis(Sighting.SETTLING / Clock.MILLISECOND - 1);
    assertThat(publish(Set.of(series))).isFalse();
    assertThat(a.getMeters()).isEmpty();
    clock.advanceMillis(1);
    assertThat(publish(Set.of(series))).isTrue();
    assertThat(a.get("sluice.leaks").functionCounter().count()).isZero();
  }

  @Test
  void aRegistryIsLeftAloneWhileItsConstructorRuns() {
    class Slow extends SimpleMeterRegistry {
      Slow() {
        registries.sight(this, Thread.currentThread());
        settle();
        assertThat(getMeters()).isEmpty();
      }
    }
    MeterRegistry slow = new Slow();
    settle();
    assertThat(slow.getMeters()).isNotEmpty();
  }

  @Test
  void aFilterThatThrowsOrDeniesCostsOnlyItsOwnMeters() {
    a.config().meterFilter(MeterFilter.denyNameStartsWith("sluice.wait"));
    a.config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                if (id.getName().equals("sluice.leaks")) {
                  throw new IllegalArgumentException();
                }
                return id;
              }
            });
    registries.sight(a, null);
    registries.sight(b, null);
    settle();
    series.recorder().waited(1);
    assertThat(a.getMeters()).hasSize(b.getMeters().size() - 3);
    assertThat(b.get("sluice.wait").timer().count()).isOne();
  }

  @Test
  void closedAndBrokenRegistriesArePassedOver() {
    MeterRegistry broken =
        new SimpleMeterRegistry() {
          @Override
          public boolean isClosed() {
            throw new IllegalStateException();
          }
        };
    b.close();
    List<MeterRegistry> all = List.of(a, b, broken);
    all.forEach(registry -> registries.sight(registry, null));
    settle();
    assertThat(all).filteredOn(registry -> !registry.getMeters().isEmpty()).containsExactly(a);
  }

  @Test
  void aSeriesThatIsOverLeavesOnlyTheProcessMeters() {
    MeterRegistry composite = new CompositeMeterRegistry().add(a);
    registries.sight(composite, null);
    settle();
    publish(Set.of());
    assertThat(List.of(composite, a))
        .allSatisfy(
            registry ->
                assertThat(registry.getMeters())
                    .map(meter -> meter.getId().getName())
                    .containsExactlyInAnyOrder(
                        "sluice.descriptors.open",
                        "sluice.descriptors.limit",
                        "sluice.collections"));
  }

  /** Twice, since the first pass may be the one that finds a composite's leaves. */
  private void settle() {
    for (int pass = 0; pass < 2; pass++) {
      clock.advanceMillis(Sighting.SETTLING / Clock.MILLISECOND);
      publish(Set.of(series));
    }
  }

  private boolean publish(Set<Series> current) {
    try {
      return registries.publish(
          current, new ProcessFigures(budget, () -> FleetState.OFF, new Recorder()));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
