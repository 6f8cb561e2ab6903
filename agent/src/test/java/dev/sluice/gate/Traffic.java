package dev.sluice.gate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Plays traffic against a real gate of ten permits, on a made-up clock that counts patiences. */
final class Traffic {
  /** With the usual service time. */
  static final double CAPACITY = 250;

  private static final long PATIENCE = 1_000_000_000;
  private static final double TICK = 0.005;

  /** What became of one group of calls. */
  static final class Group {
    private final List<Double> waits = new ArrayList<>();
    int served;
    int refused;

    double waitAt(double quantile) {
      waits.sort(null);
      return waits.get((int) Math.min(waits.size() - 1, quantile * waits.size()));
    }
  }

  private record Event(double time, long order, Runnable action) {}

  private final Gate gate = new Gate(10);
  private final Random random = new Random(7);
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingDouble(Event::time).thenComparingLong(Event::order));
  private DoubleUnaryOperator service = start -> exponential(25);
  private boolean callsSucceed = true;
  private double now;
  private long scheduled;

  /** The time that a call starting at a given time takes. */
  void serviceTime(DoubleUnaryOperator byStart) {
    service = byStart;
  }

  void failEveryCall() {
    callsSucceed = false;
  }

  double exponential(double rate) {
    return -Math.log(1 - random.nextDouble()) / rate;
  }

  /** Independent arrivals at a rate per patience. */
  Group arrivals(Group group, double rate, double from, double to) {
    for (double time = from + exponential(rate); time < to; time += exponential(rate)) {
      at(time, () -> call(group, () -> {}));
    }
    return group;
  }

  /** Threads that each make their next call as soon as the last has ended. */
  Group workers(int count) {
    Group group = new Group();
    for (int i = 0; i < count; i++) {
      loop(group);
    }
    return group;
  }

  /** Returns how many calls are still in line. */
  int runUntil(double end) {
    for (double tick = 0; tick < end; tick += TICK) {
      while (!events.isEmpty() && events.peek().time <= tick) {
        Event event = events.remove();
        now = event.time;
        event.action.run();
      }
      now = tick;
      gate.tick(nanos());
    }
    return gate.waiting();
  }

  private void loop(Group group) {
    at(now, () -> call(group, () -> loop(group)));
  }

  private void call(Group group, Runnable then) {
    double arrived = now;
    gate.join(
        new TestWaiter(
            nanos(),
            new Patience(PATIENCE, true),
            Waiter.NO_DEADLINE,
            0,
            waiter -> {
              group.waits.add(now - arrived);
              if (waiter.permit() == null) {
                group.refused++;
                then.run();
              } else {
                group.served++;
                at(now + service.applyAsDouble(now), () -> finish(waiter.permit(), then));
              }
            }),
        0,
        Integer.MAX_VALUE);
  }

  private void finish(Permit permit, Runnable then) {
    if (callsSucceed) {
      gate.noteSuccess();
    } else {
      gate.noteFailure();
    }
    permit.release();
    then.run();
  }

  private void at(double time, Runnable action) {
    events.add(new Event(time, scheduled++, action));
  }

  private long nanos() {
    return (long) (now * PATIENCE);
  }
}
