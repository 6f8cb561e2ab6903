package dev.sluice.report.meters;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.support.Clock;
import dev.sluice.support.Lazy;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the application's registries, and keeps out of the way while they are configured.
 *
 * <p>A filter applies only to meters registered after it, and Micrometer warns when one is added to
 * a registry that has meters, as it does when a composite with meters gains a member. Sluice must
 * cause neither, however late the application is. So before such a change its meters are taken out,
 * and they are put back once the registry has settled.
 */
final class Discovery {
  /** The publishing thread may itself be waiting for a lock that the configuring thread holds. */
  private static final long LONGEST_WITHDRAWAL = 2 * Clock.SECOND;

  private static final Member.Field REGISTRY_OF_CONFIG = Member.field("this$0");

  private final Clock clock;
  private final Lazy<Meters> meters;

  Discovery(Resources resources) {
    clock = resources.clock();
    meters = new Lazy<>(() -> Meters.start(resources));
  }

  void constructing(Object registry, @Nullable Object unused) {
    meters.get().registries().sight(registry, Thread.currentThread());
    meters.get().wake();
  }

  /** Finds a registry that was made before the agent was attached. */
  void used(Object registry, @Nullable Object unused) {
    Registries registries = meters.get().registries();
    if (!registries.knows(registry)) {
      registries.sight(registry, null);
    }
  }

  Hook.Exit configuring(Object config, @Nullable Object[] unused) {
    return change(List.of(REGISTRY_OF_CONFIG.get(config)));
  }

  /** A member that leaves a composite would otherwise keep meters that nothing updates. */
  Hook.Exit regrouping(Object composite, @Nullable Object[] arguments)
      throws ReflectiveOperationException {
    List<Object> affected = new ArrayList<>(List.of(composite));
    Object member = arguments[0];
    if (member != null) {
      affected.add(member);
    }
    List<Object> leaves = MicrometerApi.of(composite).leaves(composite);
    if (leaves != null) {
      affected.addAll(leaves);
    }
    return change(affected);
  }

  private Hook.Exit change(List<Object> affected) {
    List<Sighting> sightings = new ArrayList<>();
    for (Object registry : affected) {
      sightings.add(meters.get().registries().sight(registry, null));
    }
    boolean inTheWay = false;
    for (Sighting sighting : sightings) {
      inTheWay |= sighting.beginChange();
    }
    if (inTheWay) {
      meters.get().catchUp(LONGEST_WITHDRAWAL);
    }
    return Hook.Exit.always(() -> sightings.forEach(sighting -> sighting.endChange(clock.now())));
  }
}
