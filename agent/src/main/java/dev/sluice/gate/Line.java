package dev.sluice.gate;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The order in which one gate's waiters are served. Guarded by the gate's lock. */
final class Line {
  /** The overdue lane gets at least one grant in this many. */
  private static final int OVERDUE_SHARE = 10;

  /** Choosing a lane scans them all, so further call paths share the last one. */
  private static final int MOST_LANES = 64;

  /** Callers that already hold a permit: those that hold most first, then by arrival. */
  final Lane nested = new Lane();

  /** Served from the end, newest first. */
  final Lane overdue = new Lane();

  /** One lane per call path and patience, none empty. Each one's head is its next to be overdue. */
  private final List<Lane> fresh = new ArrayList<>();

  private final TreeSet<Waiter> byDeadline = new TreeSet<>(Line::compareDeadlines);
  private long arrivals;
  private int grantsPastOverdue;
  private int turn;
  private int size;

  int size() {
    return size;
  }

  void add(Waiter waiter, long path) {
    waiter.serial = arrivals++;
    if (waiter.deadline != Waiter.NO_DEADLINE) {
      byDeadline.add(waiter);
    }
    try {
      link(waiter, path);
    } catch (RuntimeException | Error noMemory) {
      byDeadline.remove(waiter);
      throw noMemory;
    }
    size++;
  }

  private void link(Waiter waiter, long path) {
    if (waiter.depth > 0) {
      Waiter before = nested.last;
      while (before != null && before.depth < waiter.depth) {
        before = before.previous;
      }
      nested.insertAfter(before, waiter);
    } else {
      freshLane(path, waiter.patience.nanos()).append(waiter);
    }
  }

  /** Returns false if the waiter was not in line. */
  boolean remove(Waiter waiter) {
    Lane lane = waiter.lane;
    if (lane == null) {
      return false;
    }
    unlink(lane, waiter);
    if (waiter.deadline != Waiter.NO_DEADLINE) {
      byDeadline.remove(waiter);
    }
    size--;
    return true;
  }

  /** Who should have the next permit. Changes nothing. */
  @Nullable Waiter next(boolean takeTurns) {
    if (nested.first != null) {
      return nested.first;
    }
    if (fresh.isEmpty() || (overdue.size > 0 && grantsPastOverdue >= OVERDUE_SHARE - 1)) {
      return overdue.last;
    }
    return takeTurns ? fresh.get(turn % fresh.size()).first : longestFresh();
  }

  /** Removes a waiter that {@link #next} chose, and moves the turn on. */
  void serve(Waiter waiter) {
    Lane lane = waiter.lane;
    if (lane == overdue) {
      grantsPastOverdue = 0;
    } else if (lane != nested) {
      grantsPastOverdue = overdue.size > 0 ? grantsPastOverdue + 1 : 0;
      turn = (fresh.indexOf(lane) + 1) % fresh.size();
    }
    remove(waiter);
  }

  /** Moves those who have outlasted their patience to the overdue lane; true if there were any. */
  boolean stepBack(long now) {
    int before = overdue.size;
    for (int i = fresh.size() - 1; i >= 0; i--) {
      Lane lane = fresh.get(i);
      for (Waiter head; (head = lane.first) != null && head.hasOutlastedPatience(now); ) {
        unlink(lane, head);
        overdue.append(head);
      }
    }
    return overdue.size > before;
  }

  @Nullable Waiter expired(long now) {
    return !byDeadline.isEmpty() && byDeadline.first().deadline <= now ? byDeadline.first() : null;
  }

  private @Nullable Waiter longestFresh() {
    Waiter longest = null;
    for (int i = 0; i < fresh.size(); i++) {
      Waiter head = fresh.get(i).first;
      if (head != null && (longest == null || head.serial < longest.serial)) {
        longest = head;
      }
    }
    return longest;
  }

  private Lane freshLane(long path, long patienceNanos) {
    for (int i = 0; i < fresh.size(); i++) {
      Lane lane = fresh.get(i);
      if (i == MOST_LANES - 1 || (lane.path == path && lane.patienceNanos == patienceNanos)) {
        return lane;
      }
    }
    Lane lane = new Lane(path, patienceNanos);
    fresh.add(lane);
    return lane;
  }

  private void unlink(Lane lane, Waiter waiter) {
    lane.remove(waiter);
    if (lane.size == 0 && lane != nested && lane != overdue) {
      int index = fresh.indexOf(lane);
      fresh.remove(index);
      if (index < turn) {
        turn--;
      }
    }
  }

  private static int compareDeadlines(Waiter one, Waiter other) {
    int order = Long.compare(one.deadline, other.deadline);
    return order != 0 ? order : Long.compare(one.serial, other.serial);
  }
}
