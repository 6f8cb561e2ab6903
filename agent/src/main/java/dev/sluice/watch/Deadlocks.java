package dev.sluice.watch;

import dev.sluice.alert.Alert;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Refusal;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.support.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Breaks cycles of holders that wait for each other. docs/waiting.md gives the rule in words.
 *
 * <p>A thread that leaks or hands on what it opens, and then opens again, only looks deadlocked. So
 * the less a cycle looks like nested calls, the longer it is left to resolve by itself; a
 * collection comes before any verdict; and a call is failed only where there is no other reading.
 */
final class Deadlocks {
  private static final long BEFORE_OVERDRAFT = 400 * Clock.MILLISECOND;
  private static final long BEFORE_FAILING = 2 * Clock.SECOND;
  private static final long WHEN_DOUBTFUL = 10 * Clock.SECOND;

  /** For this long after an overdraft, the same resource's next cycle is broken on sight. */
  private static final long RECURRENCE = 10 * Clock.SECOND;

  /** A reserve is dropped after this long without a nested borrow. */
  private static final long RESERVE_LIFE = 20 * Clock.SECOND;

  private static final int LEAST_OVERDRAFT = 32;
  private static final int MOST_RESERVE = 4;

  private final Resources resources;
  private final Collector collector;
  private final Map<Resource, Long> lastOverdraft = new HashMap<>();
  private final Map<Resource, Long> lastNesting = new HashMap<>();

  Deadlocks(Resources resources, Collector collector) {
    this.resources = resources;
    this.collector = collector;
  }

  void inspect(Map<Resource, Stall> stalls, long now) {
    lastOverdraft.values().removeIf(time -> now - time > RECURRENCE);
    expireReserves(now);
    List<Resource> still =
        stalls.values().stream()
            .filter(stall -> stall.stillSince < now || lastOverdraft.containsKey(stall.resource))
            .map(stall -> stall.resource)
            .toList();
    for (Cycle cycle : Cycle.among(still)) {
      resolve(
          cycle,
          cycle.resources().stream().map(stalls::get).filter(Objects::nonNull).toList(),
          now);
    }
  }

  private void resolve(Cycle cycle, List<Stall> stalls, long now) {
    long stillSince = stalls.stream().mapToLong(stall -> stall.stillSince).max().orElse(now);
    boolean loop = cycle.links().stream().anyMatch(Cycle.Link::isLoop);
    boolean handOffs = cycle.resources().stream().anyMatch(Resource::hasHandOffs);
    List<Admission> waits = cycle.links().stream().map(Cycle.Link::wanted).toList();
    // Acting at half a patience comes before the waiting rule takes the standstill for an outage.
    long halfPatience =
        waits.stream().mapToLong(wait -> wait.patience().nanos() / 2).min().orElse(0);

    List<Admission> atOwnLimit =
        waits.stream().filter(wait -> !wait.resource().isAtPoolSize()).toList();
    if (!atOwnLimit.isEmpty()) {
      Admission chosen = deepest(atOwnLimit);
      boolean recurring =
          lastOverdraft.containsKey(chosen.resource())
              && (!(loop || handOffs) || stalls.get(0).reported);
      long delay = handOffs ? WHEN_DOUBTFUL : loop ? BEFORE_FAILING : BEFORE_OVERDRAFT;
      if (recurring || isRipe(stillSince, Math.min(delay, halfPatience), now)) {
        overdraw(cycle, stalls, chosen, now);
      }
      return;
    }

    boolean certain = !loop && !handOffs && cycle.threads() >= 2;
    Admission victim = deepest(waits);
    if (certain && isRipe(stillSince, BEFORE_FAILING, now)) {
      keepReserve(cycle, now);
      if (victim.refuse(Refusal.DEADLOCK)) {
        report(cycle, stalls, victim, "One call is failed so that the rest can go on.");
        stalls.forEach(stall -> stall.stillSince = now);
      }
    } else if (certain && halfPatience < BEFORE_FAILING) {
      if (!stalls.get(0).reported && isRipe(stillSince, halfPatience, now)) {
        keepReserve(cycle, now);
        report(cycle, stalls, victim, "A reserve now keeps it from forming again.");
      }
    } else if (!certain && !stalls.get(0).reported) {
      long delay = loop || handOffs ? WHEN_DOUBTFUL : BEFORE_FAILING;
      long soonest = loop || handOffs ? BEFORE_FAILING : 0;
      if (isRipe(stillSince, Math.max(soonest, Math.min(delay, halfPatience)), now)) {
        report(cycle, stalls, victim, "That is not certain, so the pool's timeout stands.");
      }
    }
  }

  private boolean isRipe(long stillSince, long delay, long now) {
    return now - stillSince >= delay && collector.hasLookedSince(stillSince);
  }

  private void overdraw(Cycle cycle, List<Stall> stalls, Admission chosen, long now) {
    Gate gate = chosen.resource().gate();
    if (gate.active() - gate.limit() < Math.max(LEAST_OVERDRAFT, gate.limit())) {
      if (chosen.letThrough()) {
        lastOverdraft.put(chosen.resource(), now);
        report(cycle, stalls, chosen, "One call is let through above the limit.");
      }
    } else if (chosen.refuse(Refusal.DEADLOCK)) {
      report(cycle, stalls, chosen, "The overdraft is used up, so one call is failed.");
    }
  }

  private void keepReserve(Cycle cycle, long now) {
    for (Cycle.Link link : cycle.links()) {
      Resource pool = link.wanted().resource();
      int reserve = Math.min(link.wanted().depth(), MOST_RESERVE);
      pool.learnReserve(Math.max(pool.learnedReserve(), reserve));
      lastNesting.put(pool, now);
    }
  }

  private void expireReserves(long now) {
    lastNesting.replaceAll((pool, time) -> pool.pollNesting() ? now : time);
    lastNesting
        .entrySet()
        .removeIf(
            entry -> {
              boolean expired = now - entry.getValue() > RESERVE_LIFE;
              if (expired) {
                entry.getKey().learnReserve(0);
              }
              return expired;
            });
  }

  private void report(Cycle cycle, List<Stall> stalls, Admission subject, String outcome) {
    if (!stalls.get(0).reported) {
      subject.resource().usage().deadlocked();
    }
    stalls.forEach(stall -> stall.reported = true);
    resources
        .alerts()
        .raise(
            Alert.Kind.DEADLOCK,
            "deadlocks",
            subject.resource().name(),
            subject.nestedSite(),
            () -> {
              List<String> lines = new ArrayList<>();
              lines.add("is stuck: every holder is itself waiting for a permit. " + outcome);
              lines.addAll(cycle.describe());
              return lines;
            });
  }

  /** The caller that holds most frees most when it ends. */
  private static Admission deepest(List<Admission> waits) {
    return waits.stream().max(Comparator.comparingInt(Admission::depth)).orElseThrow();
  }
}
