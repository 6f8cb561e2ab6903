package dev.sluice.watch;

import dev.sluice.alert.Alert;
import dev.sluice.descriptors.Budget;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Policy;
import dev.sluice.support.Clock;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Relieves a shortage of descriptors: closes idle sockets, then asks for a collection, and where
 * waiting cannot help, alerts and lets calls through one at a time.
 */
final class Shortage {
  private static final long BETWEEN_EVICTIONS = Clock.SECOND;
  private static final long BETWEEN_REPORTS = 10 * Clock.SECOND;
  private static final long BETWEEN_HOLDER_LOOKS = 250 * Clock.MILLISECOND;

  /** A standstill gets an eviction of its own, however recent the last one was. */
  private static final long BEFORE_OWN_EVICTION = 100 * Clock.MILLISECOND;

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
  private int closedAtCollection;
  private boolean creationsWaited;
  private long stuckSince = -1;
  private long filledSince = -1;
  private long reportDue;
  private int waitingBefore;

  Shortage(Resources resources, Collector collector, Suspects suspects, Executor executor) {
    this.resources = resources;
    this.collector = collector;
    this.suspects = suspects;
    this.executor = executor;
  }

  void inspect(Budget budget, Collection<Stall> stalls, long now) {
    boolean noRoom = budget.gate().waiting() > 0;
    boolean creationsWait = resources.creations().waiting() > 0;
    if (creationsWait && !creationsWaited) {
      backoff.foundSomething(); // What earlier collections found says nothing of these clients.
    }
    creationsWaited = creationsWait;
    if (creationsWait && backoff.isDue(now) && collector.isResting()) {
      resources.creations().expectRelief();
    }
    boolean wanted =
        noRoom
            || creationsWait
            || stalls.stream().anyMatch(stall -> isAtItsShare(stall.resource, budget));
    if (!wanted && budget.uncovered() < budget.mark()) {
      stuckSince = -1;
      filledSince = -1;
      return;
    }
    budget.refresh();
    report(budget, noRoom, creationsWait, now);
    if (resources.isEnforcing()) {
      relieve(budget, wanted, creationsWait, now);
    }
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

  /** Shortages in which no call waits. Relief may hide them, but somebody should mend the cause. */
  private void report(Budget budget, boolean callsWait, boolean creationsWait, long now) {
    boolean filled = !callsWait && budget.uncovered() >= budget.mark();
    filledSince = !filled ? -1 : filledSince < 0 ? now : filledSince;
    if (now >= reportDue && (creationsWait || (filled && now - filledSince >= BEFORE_GIVING_UP))) {
      reportDue = now + BETWEEN_REPORTS;
      if (creationsWait) {
        alert("waits to create a client", ", and new clients now wait for room", budget, now);
      } else {
        alert("shortages outside calls", "", budget, now);
      }
    }
  }

  private void relieve(Budget budget, boolean wanted, boolean creationsWait, long now) {
    int uncovered = budget.uncovered();
    int noticeable = Math.max(4, budget.mark() / 32);
    lowest = Math.min(lowest, uncovered);
    // New clients can take the place of collected ones between two looks at the count.
    boolean clientsEnded =
        creationsWait
            && uncoveredAtCollection > 0
            && resources.owners().closed() - closedAtCollection > noticeable;
    if (clientsEnded || uncovered < uncoveredAtCollection - noticeable) {
      uncoveredAtCollection = 0;
      backoff.foundSomething();
    }
    if (evicting) {
      return;
    }
    // Idle sockets can be closed and pile up again between two looks, leaving no trace in lowest.
    boolean newStandstill =
        stuckSince >= 0 && stuckSince > evictedAt && now - stuckSince >= BEFORE_OWN_EVICTION;
    if (newStandstill || uncovered > lowest + noticeable || now - evictedAt >= BETWEEN_EVICTIONS) {
      lowest = uncovered;
      evictedAt = now;
      evict();
    } else if ((creationsWait || (wanted && uncovered > budget.mark() * 3L / 4))
        && backoff.isDue(now)
        && collector.isAvailable()) {
      // Dropped clients and unread responses give their sockets back only when collected.
      uncoveredAtCollection = uncovered;
      closedAtCollection = resources.owners().closed();
      collector.request(backoff);
    }
  }

  /** On another thread, since closing a TLS socket can block. */
  private void evict() {
    evicting = true;
    executor.execute(
        () -> {
          resources.evictors().closeIdle();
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
      alert("shortages", ", so they now go one at a time", budget, now);
      if (calls == 0 || safe) {
        budget.allowWithoutRoom(calls + 1);
      }
    }
  }

  private void alert(String topic, String consequence, Budget budget, long now) {
    resources
        .alerts()
        .raise(
            Alert.Kind.SATURATED,
            topic,
            "descriptors",
            null,
            () -> ShortageText.of(resources, budget, consequence, now));
  }

  /** Every call that holds a descriptor. */
  List<Ticket> holders() {
    return resources.all().stream()
        .filter(resource -> !resource.isPool() && resource.gate().active() > 0)
        .flatMap(resource -> resource.holders().stream())
        .toList();
  }
}
