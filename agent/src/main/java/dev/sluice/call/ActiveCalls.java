package dev.sluice.call;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One resource's open calls. Joining is one compare-and-set and leaving one store, where a hash set
 * would allocate and hash for every call. It is a chain of arrays, each four times the last.
 */
final class ActiveCalls {

  private static final int FIRST_SIZE = 8;
  private static final int PROBES = 4;

  private final AtomicReferenceArray<@Nullable Call> seats;
  private volatile @Nullable ActiveCalls larger;

  ActiveCalls() {
    this(FIRST_SIZE);
  }

  private ActiveCalls(int size) {
    seats = new AtomicReferenceArray<>(size);
  }

  /** Returns the seat to give to {@link #remove}. */
  int add(Call call) {
    int start = ThreadLocalRandom.current().nextInt();
    for (int i = 0; i < PROBES; i++) {
      int seat = (start + i) & (seats.length() - 1);
      if (seats.get(seat) == null && seats.compareAndSet(seat, null, call)) {
        return seat;
      }
    }
    return seats.length() + larger().add(call);
  }

  void remove(int seat) {

    if (seat < seats.length()) {
      seats.setRelease(seat, null);
    } else {
      larger().remove(seat - seats.length());
    }
  }

  List<Call> snapshot() {
    List<Call> calls = new ArrayList<>();
    for (ActiveCalls part = this; part != null; part = part.larger) {
      for (int seat = 0; seat < part.seats.length(); seat++) {
        Call call = part.seats.get(seat);
        if (call != null) {
          calls.add(call);
        }
      }
    }
    return calls;
  }

  private ActiveCalls larger() {
    ActiveCalls known = larger;
    return known != null ? known : grow();
  }

  private synchronized ActiveCalls grow() {
    ActiveCalls known = larger;
    if (known == null) {
      known = new ActiveCalls(4 * seats.length());
      larger = known;
    }
    return known;
  }
}
