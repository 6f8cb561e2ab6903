package dev.sluice.alert;

import dev.sluice.support.AgentThread;
import dev.sluice.support.Faults;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * Carries alerts to a destination on a thread of its own, so that a destination which blocks costs
 * the application nothing. The thread lives only while there are alerts to carry.
 */
public final class Outlet implements Consumer<Alert> {
  static final int CAPACITY = 2 * Alerts.MOST_FOLDS;

  private final String name;
  private final Consumer<Alert> destination;
  private final Queue<Alert> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger undelivered = new AtomicInteger();
  private final LongAdder dropped = new LongAdder();

  public Outlet(String name, Consumer<Alert> destination) {
    this.name = name;
    this.destination = destination;
  }

  @Override
  public void accept(Alert alert) {
    if (undelivered.get() >= CAPACITY) {
      dropped.increment();
      return;
    }
    queue.add(alert);
    if (undelivered.getAndIncrement() == 0) {
      AgentThread.create(name, this::deliver).start();
    }
  }

  public boolean isDrained() {
    return undelivered.get() == 0;
  }

  /** Alerts lost because the destination fell too far behind. */
  public long dropped() {
    return dropped.sum();
  }

  private void deliver() {
    do {
      Alert alert = queue.remove();
      Faults.contain(() -> destination.accept(alert));
    } while (undelivered.decrementAndGet() > 0);
  }
}
