package dev.sluice.descriptors;

import dev.sluice.gate.Patience;
import dev.sluice.gate.Waiter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A client's calls to one origin, which open and reuse the sockets of a test's process. */
final class TestOrigin implements OpenSockets {
  final Account account;
  int streamsPerSocket = 1;
  boolean keepsAlive = true;
  boolean answers = true;
  int sockets;
  int connects;

  private final TestDescriptors process;
  private final Deque<Claim> running = new ArrayDeque<>();
  private final List<Place> places = new ArrayList<>();

  TestOrigin(Budget budget, TestDescriptors process) {
    this.process = process;
    account = budget.newAccount();
  }

  @Override
  public int spare() {
    return sockets * streamsPerSocket - running.size();
  }

  @Override
  public int callsPerSocket() {
    return streamsPerSocket;
  }

  int running() {
    return running.size();
  }

  int waiting() {
    return places.size();
  }

  TestOrigin hung() {
    answers = false;
    return this;
  }

  TestOrigin call(int calls) {
    for (int i = 0; i < calls; i++) {
      Claim claim = account.tryClaim(this);
      if (claim != null) {
        start(claim);
      } else {
        Place place = new Place(account.lineFor(this));
        places.add(place);
        place.line.gate().join(place, 0, Integer.MAX_VALUE);
        place.line.joined();
      }
    }
    return wake();
  }

  TestOrigin end(int calls) {
    for (int i = 0; i < calls; i++) {
      Claim claim = running.remove();
      if (!keepsAlive) {
        sockets--;
        process.add(-1);
      }
      claim.end();
      wake();
    }
    return this;
  }

  /** Cancels the waiters, also those that have been let through and have not woken. */
  void cancel() {
    places.forEach(place -> place.line.gate().cancel(place));
    places.clear();
  }

  /** Starts the calls that have been let through. */
  TestOrigin wake() {
    for (int i = 0; i < places.size(); i++) {
      Place place = places.get(i);
      if (place.permit() != null) {
        places.remove(i);
        start(place.line.claim(account, place.permit()));
        i = -1;
      }
    }
    return this;
  }

  private void start(Claim claim) {
    if (spare() <= 0) {
      sockets++;
      connects++;
      process.add(1);
    }
    running.add(claim);
    claim.connected();
    if (answers) {
      claim.progressed();
    }
  }

  private static final class Place extends Waiter {
    final SocketLine line;

    Place(SocketLine line) {
      super(0, Patience.ENDLESS, NO_DEADLINE, 0);
      this.line = line;
    }

    @Override
    protected void wake() {}
  }
}
