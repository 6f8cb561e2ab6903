package dev.sluice.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The things that one thread must look after. Any thread adds one, after making it busy. */
public final class BusySet<T> {
  private final Set<T> members = ConcurrentHashMap.newKeySet();
  private final Predicate<T> isBusy;

  public BusySet(Predicate<T> isBusy) {
    this.isBusy = isBusy;
  }

  /** Returns false if it was already a member. */
  public boolean add(T busy) {
    return !members.contains(busy) && members.add(busy);
  }

  public boolean isEmpty() {
    return members.isEmpty();
  }

  /** Drops the members that are no longer busy, and returns the rest. */
  public List<T> prune() {
    List<T> busy = new ArrayList<>();
    for (T member : List.copyOf(members)) {
      if (!isBusy.test(member)) {
        members.remove(member);
        if (!isBusy.test(member)) {
          continue;
        }
        members.add(member); // It became busy again, and its adder saw it still listed.
      }
      busy.add(member);
    }
    return busy;
  }
}
