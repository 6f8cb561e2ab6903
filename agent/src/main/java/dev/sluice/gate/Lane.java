package dev.sluice.gate;

import org.jspecify.annotations.Nullable;

/** A list of waiters, linked through the waiters so that any of them leaves in constant time. */
final class Lane {
  final long path;
  final long patienceNanos;
  final boolean punctual;

  @Nullable Waiter first;
  @Nullable Waiter last;
  int size;

  Lane() {
    this(0, 0, false);
  }

  Lane(long path, long patienceNanos, boolean punctual) {
    this.punctual = punctual;
    this.path = path;
    this.patienceNanos = patienceNanos;
  }

  void append(Waiter waiter) {
    insertAfter(last, waiter);
  }

  /** With no {@code before}, inserts at the front. */
  void insertAfter(@Nullable Waiter before, Waiter waiter) {
    Waiter after = before == null ? first : before.next;
    join(before, waiter);
    join(waiter, after);
    waiter.lane = this;
    size++;
  }

  void remove(Waiter waiter) {
    join(waiter.previous, waiter.next);
    waiter.previous = null;
    waiter.next = null;
    waiter.lane = null;
    size--;
  }

  private void join(@Nullable Waiter before, @Nullable Waiter after) {
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
  }
}
