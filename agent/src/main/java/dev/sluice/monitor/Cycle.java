package dev.sluice.monitor;

import dev.sluice.alert.CallSite;
import dev.sluice.call.Admission;
import dev.sluice.call.CallView;
import dev.sluice.call.Caller;
import dev.sluice.call.Resource;
import dev.sluice.support.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resources whose every holder is waiting for one of them, so that none can come free. */
record Cycle(Set<Resource> resources, List<Cycle.Link> links) {
  private static final int MOST_LINES = 6;

  /** A thread that holds one permit and waits for another. */
  record Link(CallView held, Caller thread, Admission wanted) {
    /**
     * Whether the thread surely needs the second permit before it can return the first. It may not
     * if it asks again from the same place, as a loop that hands on what it opens does, or if it
     * has moved on to another task, as threads under coroutines do.
     */
    boolean isNested() {
      CallSite first = held.site();
      // A call of no depth is one of many that the thread started before it held anything.
      CallSite again = wanted.depth() > 0 ? wanted.site() : null;
      return first != null
          && again != null
          && thread == held.caller()
          && !isInAnotherTask()
          && new Stacks(first.stack(), again.stack()).isOneTask();
    }

    boolean isInAnotherTask() {
      Thread live = thread.liveThread();
      return live != null && thread == held.caller() && Whereabouts.isInAnotherTask(held, live);
    }
  }

  /** The cycles among these resources, without those that are merely stuck behind one. */
  static List<Cycle> among(Iterable<Resource> stalled) {
    Map<Resource, List<Link>> stuck = new HashMap<>();
    for (Resource resource : stalled) {
      List<Link> links = linksIfStuck(resource);
      if (links != null) {
        stuck.put(resource, links);
      }
    }
    Map<Resource, Set<Resource>> reach = new HashMap<>();
    stuck.keySet().forEach(resource -> reach.put(resource, reachableFrom(resource, stuck)));
    return reach.values().stream()
        .distinct()
        .filter(set -> set.stream().allMatch(member -> set.equals(reach.get(member))))
        .map(set -> new Cycle(set, linksOf(set, stuck)))
        .toList();
  }

  List<Admission> waits() {
    return links.stream().map(Link::wanted).toList();
  }

  /** Whether it may resolve by itself, because some thread is not surely stuck. */
  boolean isDoubtful() {
    return hasHandOffs() || !links.stream().allMatch(Link::isNested);
  }

  /** Whether some holder's task is known to have given up its thread, and may well go on. */
  boolean hasSuspendedTask() {
    return links.stream().anyMatch(Link::isInAnotherTask);
  }

  boolean lacksACallSite() {
    return links.stream().anyMatch(link -> link.held.site() == null);
  }

  boolean hasHandOffs() {
    return resources.stream().anyMatch(Resource::hasHandOffs);
  }

  /** The shortest patience of those who wait. */
  long patience() {
    return waits().stream().mapToLong(wait -> wait.patience().nanos()).min().orElse(0);
  }

  long threads() {
    return links.stream().map(Link::thread).distinct().count();
  }

  /** A line for each distinct way of holding and waiting. */
  List<String> describe() {
    Map<String, Set<Caller>> threads = new LinkedHashMap<>();
    for (Link link : links) {
      String text =
          " holding "
              + link.held.resource().name()
              + " from "
              + CallSite.describe(link.held.site())
              + ", waiting for "
              + link.wanted.resource().name()
              + " at "
              + CallSite.describe(link.wanted.site());
      threads.computeIfAbsent(text, absent -> new LinkedHashSet<>()).add(link.thread);
    }
    return threads.entrySet().stream()
        .limit(MOST_LINES)
        .map(entry -> Text.count(entry.getValue().size(), "thread") + entry.getKey())
        .toList();
  }

  private static @Nullable List<Link> linksIfStuck(Resource resource) {
    if (resource.gate().waiting() == 0) {
      return null;
    }
    List<Link> links = new ArrayList<>();
    for (CallView call : resource.holders()) {
      Caller holder = call.holder();
      Admission wanted = holder == null ? null : holder.stuckOn();
      if (isInUse(call)
          || holder == null
          || wanted == null
          || wanted.gate() != wanted.resource().gate()) {
        return null;
      }
      links.add(new Link(call, holder, wanted));
    }
    // A permit that has been granted but is not yet on the roster is on its way to being used.
    return links.isEmpty() || links.size() != resource.gate().active() ? null : links;
  }

  /** Such a connection can come back whatever its borrower waits for. */
  private static boolean isInUse(CallView call) {
    return call.activity().isRunningStatement() || call.activity().otherUser() != null;
  }

  private static Set<Resource> reachableFrom(Resource start, Map<Resource, List<Link>> stuck) {
    Set<Resource> reached = new LinkedHashSet<>(List.of(start));
    Deque<Resource> unvisited = new ArrayDeque<>(reached);
    while (!unvisited.isEmpty()) {
      for (Link link : stuck.getOrDefault(unvisited.remove(), List.of())) {
        if (reached.add(link.wanted.resource())) {
          unvisited.add(link.wanted.resource());
        }
      }
    }
    return reached;
  }

  private static List<Link> linksOf(Set<Resource> members, Map<Resource, List<Link>> stuck) {
    return members.stream()
        .flatMap(member -> stuck.getOrDefault(member, List.of()).stream())
        .toList();
  }
}
