package dev.sluice.report.meters;

import dev.sluice.support.Clock;
import dev.sluice.support.IdentityTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Every registry of the process, and the choice of those to publish to.
 *
 * <p>A composite passes each meter to the plain registries under it, its leaves, and a leaf may be
 * under several. So the targets are chosen to reach each leaf exactly once. A composite is
 * preferred to its leaves, since its filters and common tags apply only to what passes through it.
 */
final class Registries {
  /** A registry, for the length of one pass, with the open leaves that it reaches. */
  private record Target(
      Sighting sighting,
      Object registry,
      List<Sighting> leaves,
      boolean composite,
      boolean filtered,
      boolean nested) {}

  /** Of two composites with the same leaves, the inner is the one the application works with. */
  private static final Comparator<Target> PREFERENCE =
      Comparator.comparing((Target target) -> !target.composite)
          .thenComparing(target -> !target.filtered)
          .thenComparing(target -> -target.leaves.size())
          .thenComparing(target -> !target.nested)
          .thenComparing(target -> target.sighting.number);

  private final Clock clock;
  private final IdentityTable<Sighting> sightings = new IdentityTable<>();
  private final AtomicLong numbers = new AtomicLong();

  // Used by the publishing thread only.
  private Set<Sighting> published = Set.of();
  private Set<Sighting> occupied = Set.of();

  Registries(Clock clock) {
    this.clock = clock;
  }

  boolean knows(Object registry) {
    return sightings.get(registry) != null;
  }

  /** The maker is the thread that is still in the registry's constructor, if there is one. */
  Sighting sight(Object registry, @Nullable Thread maker) {
    return sight(registry, maker, Sighting.SETTLING);
  }

  Sighting sight(Object registry, @Nullable Thread maker, long settling) {
    return sightings.getOrMake(
        registry,
        () -> new Sighting(numbers.incrementAndGet(), registry, maker, clock.now() + settling));
  }

  /** Brings every registry up to date. Returns false if one has yet to settle. */
  boolean publish(Set<Series> series, ProcessFigures process) throws ReflectiveOperationException {
    List<Target> chosen = choose();
    List<Target> ready = new ArrayList<>();
    Set<Sighting> targets = new HashSet<>();
    Set<Sighting> claimed = new HashSet<>();
    Set<Sighting> released = new HashSet<>(occupied);
    long now = clock.now();
    for (Target target : chosen) {
      List<Sighting> reached = new ArrayList<>(target.leaves);
      reached.add(target.sighting);
      released.addAll(reached);
      if (reached.stream().allMatch(sighting -> sighting.occupy(now))) {
        ready.add(target);
        targets.add(target.sighting);
        claimed.addAll(reached);
      }
    }
    for (Sighting old : published) {
      if (!targets.contains(old)) {
        old.publication.withdraw(ifOpen(old.registry()));
      }
    }
    released.removeAll(claimed);
    released.forEach(Sighting::vacate);
    published = targets;
    occupied = claimed;
    for (Target target : ready) {
      target.sighting.publication.update(target.registry, series, process);
    }
    return ready.size() == chosen.size();
  }

  private List<Target> choose() throws ReflectiveOperationException {
    List<Target> candidates = new ArrayList<>();
    for (Sighting sighting : sightings.values()) {
      Object registry = ifOpen(sighting.registry());
      if (registry != null) {
        candidates.add(describe(sighting, registry));
      }
    }
    candidates.sort(PREFERENCE);
    Set<Sighting> covered = new HashSet<>();
    List<Target> chosen = new ArrayList<>();
    for (Target target : candidates) {
      if (!target.leaves.isEmpty() && target.leaves.stream().noneMatch(covered::contains)) {
        covered.addAll(target.leaves);
        chosen.add(target);
      }
    }
    return chosen;
  }

  private Target describe(Sighting sighting, Object registry) throws ReflectiveOperationException {
    MicrometerApi api = MicrometerApi.of(registry);
    List<Object> under = api.leaves(registry);
    if (under == null) {
      return new Target(sighting, registry, List.of(sighting), false, false, false);
    }
    List<Sighting> leaves = new ArrayList<>();
    for (Object leaf : under) {
      if (ifOpen(leaf) != null) {
        leaves.add(sight(leaf, null));
      }
    }
    return new Target(
        sighting, registry, leaves, true, api.hasFilters(registry), api.isNested(registry));
  }

  private static @Nullable Object ifOpen(@Nullable Object registry)
      throws ReflectiveOperationException {
    return registry == null || MicrometerApi.of(registry).isClosed(registry) ? null : registry;
  }
}
