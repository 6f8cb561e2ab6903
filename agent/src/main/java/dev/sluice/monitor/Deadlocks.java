package dev.sluice.monitor;

import dev.sluice.alert.Alert;
import dev.sluice.call.Admission;
import dev.sluice.call.CallView;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Refusal;
import dev.sluice.support.Clock;
import java.util.ArrayList;
import java.util.Collection;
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

  private static final long BETWEEN_LOOKS_AT_CAPS = 100 * Clock.MILLISECOND;
  private static final int LEAST_OVERDRAFT = 32;
  private static final int MOST_RESERVE = 4;

  private final Resources resources;
  private final GcRequests gcRequests;
  private final Map<Resource, Long> lastOverdraft = new HashMap<>();
  private final Map<Resource, Long> lastNesting = new HashMap<>();
  private long capsDue;

  Deadlocks(Resources resources, GcRequests gcRequests) {
    this.resources = resources;
    this.gcRequests = gcRequests;
  }

  void inspect(Map<Resource, Stall> stalls, long now) {
    if (stalls.isEmpty() && lastOverdraft.isEmpty() && lastNesting.isEmpty()) {
      return;
    }
    lastOverdraft.values().removeIf(time -> now - time > RECURRENCE);
    expireReserves(now);
    List<Resource> still =
        stalls.values().stream()
            .filter(stall -> stall.stillSince < now || lastOverdraft.containsKey(stall.resource))
            .map(stall -> stall.resource)
            .toList();
    for (Cycle cycle : Cycle.among(still, cappedCalls(stalls.values(), now))) {
      resolve(
          cycle,
          cycle.resources().stream().map(stalls::get).filter(Objects::nonNull).toList(),
          now);
    }
  }

  /** A client's limit can be held by calls to any origin, so finding them takes a look at all. */
  private List<CallView> cappedCalls(Collection<Stall> stalls, long now) {
    boolean wanted =
        stalls.stream()
            .anyMatch(
                stall ->
                    now - stall.stillSince >= BEFORE_OVERDRAFT
                        && stall.resource.waiting() > stall.resource.gate().waiting());
    if (!wanted || now < capsDue) {
      return List.of();
    }
    capsDue = now + BETWEEN_LOOKS_AT_CAPS;
    return resources.socketHolders();
  }

  private void resolve(Cycle cycle, List<Stall> stalls, long now) {
    if (stalls.isEmpty()) {
      return; // Its waiters came after the watch last looked.
    }
    List<Admission> atOwnLimit = cycle.waitsAtOwnLimit();
    if (atOwnLimit.isEmpty()) {
      resolveAtPoolSize(cycle, stalls, deepest(cycle.waits()), now);
    } else {
      resolveAtOwnLimit(cycle, stalls, deepest(atOwnLimit), now);
    }
  }

  private void resolveAtOwnLimit(Cycle cycle, List<Stall> stalls, Admission chosen, long now) {
    boolean doubtful = cycle.isDoubtful();
    Gate gate = chosen.resource().gate();
    int overdraft = gate.active() - gate.limit();
    if (overdraft >= Math.max(LEAST_OVERDRAFT, gate.limit())) {
      // A slow consumer of what the holders opened would look just the same.
      long delay = doubtful ? chosen.patience().nanos() : 0;
      if (isRipe(stalls, delay, now) && chosen.refuse(Refusal.DEADLOCK)) {
        report(cycle, stalls, chosen, "The overdraft is used up, so one call is failed.");
      }
      return;
    }
    boolean recurring =
        lastOverdraft.containsKey(chosen.resource()) && (!doubtful || overdraft > 0);
    long delay = cycle.hasHandOffs() ? WHEN_DOUBTFUL : doubtful ? BEFORE_FAILING : BEFORE_OVERDRAFT;
    if ((recurring || isRipe(stalls, Math.min(delay, cycle.patience() / 2), now))
        && chosen.letThrough()) {
      lastOverdraft.put(chosen.resource(), now);
      report(cycle, stalls, chosen, "One call is let through above the limit.");
    }
  }

  private void resolveAtPoolSize(Cycle cycle, List<Stall> stalls, Admission victim, long now) {
    boolean doubtful = cycle.isDoubtful() || cycle.passesACap();
    boolean reported = stalls.get(0).reported;
    long halfPatience = cycle.patience() / 2;
    if (doubtful || cycle.threads() < 2) {
      if (cycle.lacksACallSite()) {
        cycle.resources().forEach(Resource::recordEverySite); // So that the next one is certain.
      }
      // It may yet resolve, so it is worth a word only when calls are about to fail for it.
      long delay = Math.min(WHEN_DOUBTFUL, cycle.patience() / 10 * 9);
      if (!reported && !cycle.hasSuspendedTask() && isRipe(stalls, delay, now)) {
        report(cycle, stalls, victim, "That is not certain, so the pool's timeout stands.");
      }
    } else if (isRipe(stalls, BEFORE_FAILING, now)) {
      keepReserve(cycle, now);
      if (victim.refuse(Refusal.DEADLOCK)) {
        report(cycle, stalls, victim, "One call is failed so that the rest can go on.");
        stalls.forEach(stall -> stall.stillSince = now);
      }
    } else if (halfPatience < BEFORE_FAILING && !reported && isRipe(stalls, halfPatience, now)) {
      keepReserve(cycle, now);
      report(cycle, stalls, victim, "A reserve now keeps it from forming again.");
    }
  }

  /** Whether nothing in the cycle has moved for that long, and it is not a leak that stops it. */
  private boolean isRipe(List<Stall> stalls, long delay, long now) {
    long stillSince = stalls.stream().mapToLong(stall -> stall.stillSince).max().orElse(now);
    return now - stillSince >= delay && gcRequests.hasLookedSince(stillSince);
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
            subject.site(),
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
