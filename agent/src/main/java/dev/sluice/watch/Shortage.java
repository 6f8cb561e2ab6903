package dev.sluice.watch;

import dev.sluice.alert.Alert;
import dev.sluice.descriptors.Budget;
import dev.sluice.resource.HolderGroup;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Policy;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import dev.sluice.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Relieves a shortage of descriptors: closes idle sockets, then asks for a collection, and where
 * waiting cannot help, alerts and lets calls through one at a time.
 */
final class Shortage {
  private static final long BETWEEN_EVICTIONS = Clock.SECOND;
  private static final long BETWEEN_HOLDER_LOOKS = 250 * Clock.MILLISECOND;

  /** Time for an eviction and a collection to show in the count. */
  private static final long BEFORE_GIVING_UP = 500 * Clock.MILLISECOND;

  /** The calls under way may be meant to last, or be waiting for those in line. */
  private static final long BEFORE_ONE_MORE = 2 * Clock.SECOND;

  private final Resources resources;
  private final Collector collector;
  private final Suspects suspects;
  private final Executor executor;
  private final Backoff backoff = new Backoff();

  private volatile boolean evicting;
  private long evictedAt = -BETWEEN_EVICTIONS;
  private long holdersDue;

  /** The fewest uncovered descriptors seen since the last eviction. */
  private int lowest;

  private int uncoveredAtCollection;
  private long stuckSince = -1;
  private int waitingBefore;

  Shortage(Resources resources, Collector collector, Suspects suspects, Executor executor) {
    this.resources = resources;
    this.collector = collector;
    this.suspects = suspects;
    this.executor = executor;
  }

  void inspect(Budget budget, Collection<Stall> stalls, long now) {
    boolean noRoom = budget.gate().waiting() > 0;
    if (!noRoom && stalls.stream().noneMatch(stall -> isAtItsShare(stall.resource, budget))) {
      stuckSince = -1;
      return;
    }
    budget.refresh();
    relieve(budget, now);
    if (noRoom && now >= holdersDue) {
      holdersDue = now + BETWEEN_HOLDER_LOOKS;
      suspects.inspectAll(holders(), now);
    }
    trickle(budget, now);
  }

  private static boolean isAtItsShare(Resource resource, Budget budget) {
    return !resource.isPool()
        && resource.policy().limit() == Policy.AUTO
        && resource.gate().active() >= budget.share();
  }

  private void relieve(Budget budget, long now) {
    int uncovered = budget.uncovered();
    int noticeable = Math.max(4, budget.mark() / 32);
    lowest = Math.min(lowest, uncovered);
    if (uncovered < uncoveredAtCollection - noticeable) {
      uncoveredAtCollection = 0;
      backoff.foundSomething();
    }
    if (evicting) {
      return;
    }
    if (uncovered > lowest + noticeable || now - evictedAt >= BETWEEN_EVICTIONS) {
      lowest = uncovered;
      evictedAt = now;
      evict();
    } else if (uncovered > budget.mark() * 3L / 4
        && backoff.isDue(now)
        && collector.isAvailable()) {
      // Dropped clients and unread responses give their sockets back only when collected.
      uncoveredAtCollection = uncovered;
      collector.request(backoff);
    }
  }

  /** On another thread, since closing a TLS socket can block. */
  private void evict() {
    evicting = true;
    executor.execute(
        () -> {
          resources.idleEvictors().forEach(Faults::contain);
          evicting = false;
        });
  }

  private void trickle(Budget budget, long now) {
    int waiting = budget.gate().waiting();
    boolean stuck = waiting > 0 && waiting >= waitingBefore && budget.open() >= budget.mark();
    waitingBefore = waiting;
    if (!stuck || stuckSince < 0) {
      stuckSince = stuck ? now : -1;
      return;
    }
    int calls = budget.calls();
    boolean safe = budget.open() < budget.mark() / 2 + budget.limit() / 2;
    if (calls == 0 ? now - stuckSince >= BEFORE_GIVING_UP : now - stuckSince >= BEFORE_ONE_MORE) {
      stuckSince = now;
      resources
          .alerts()
          .raise(
              Alert.Kind.SATURATED, "shortages", "descriptors", null, () -> describe(budget, now));
      if (calls == 0 || safe) {
        budget.allowWithoutRoom(calls + 1);
      }
    }
  }

  private List<String> describe(Budget budget, long now) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "are short: "
            + budget.open()
            + " are open and outbound calls wait at "
            + budget.mark()
            + ", so they now go one at a time. Raise the process's descriptor limit or"
            + " sluice.descriptors.limit.");
    lines.add(
        budget.uncovered()
            + " belong to no outbound call: the application's files, inbound sockets, pools and"
            + " clients");
    resources.all().stream()
        .filter(resource -> !resource.isPool() && resource.gate().active() > 0)
        .map(resource -> new Owner(resource.name(), resource.holders()))
        .filter(owner -> !owner.tickets.isEmpty())
        .sorted(Comparator.comparingInt(owner -> -owner.tickets.size()))
        .limit(HolderGroup.MOST_IN_AN_ALERT)
        .forEach(owner -> lines.add(owner.describe(now)));
    return lines;
  }

  private List<Ticket> holders() {
    return resources.all().stream()
        .filter(resource -> !resource.isPool() && resource.gate().active() > 0)
        .flatMap(resource -> resource.holders().stream())
        .toList();
  }

  private record Owner(String name, List<Ticket> tickets) {
    String describe(long now) {
      return Text.count(tickets.size(), "call")
          + " to "
          + name
          + ", mostly from "
          + HolderGroup.of(tickets, now).get(0).site();
    }
  }
}
