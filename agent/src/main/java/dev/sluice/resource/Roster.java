package dev.sluice.resource;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One resource's open tickets. Joining is one compare-and-set and leaving one store, where a hash
 * set would allocate and hash for every call. It is a chain of arrays, each four times the last.
 */
final class Roster {
  /** For a ticket that is listed elsewhere. */
  static final int NO_SEAT = -1;

  private static final int FIRST_SIZE = 8;
  private static final int PROBES = 4;

  private final AtomicReferenceArray<@Nullable Ticket> seats;
  private volatile @Nullable Roster larger;

  Roster() {
    this(FIRST_SIZE);
  }

  private Roster(int size) {
    seats = new AtomicReferenceArray<>(size);
  }

  /** Returns the seat to give to {@link #remove}. */
  int add(Ticket ticket) {
    int start = ThreadLocalRandom.current().nextInt();
    for (int i = 0; i < PROBES; i++) {
      int seat = (start + i) & (seats.length() - 1);
      if (seats.get(seat) == null && seats.compareAndSet(seat, null, ticket)) {
        return seat;
      }
    }
    return seats.length() + larger().add(ticket);
  }

  void remove(int seat) {
    if (seat == NO_SEAT) {
      return;
    }
    if (seat < seats.length()) {
      seats.setRelease(seat, null);
    } else {
      larger().remove(seat - seats.length());
    }
  }

  List<Ticket> snapshot() {
    List<Ticket> tickets = new ArrayList<>();
    for (Roster part = this; part != null; part = part.larger) {
      for (int seat = 0; seat < part.seats.length(); seat++) {
        Ticket ticket = part.seats.get(seat);
        if (ticket != null) {
          tickets.add(ticket);
        }
      }
    }
    return tickets;
  }

  private Roster larger() {
    Roster known = larger;
    return known != null ? known : grow();
  }

  private synchronized Roster grow() {
    Roster known = larger;
    if (known == null) {
      known = new Roster(4 * seats.length());
      larger = known;
    }
    return known;
  }
}
