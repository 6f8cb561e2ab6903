package dev.sluice.support;

import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A few threads that start on demand and end when idle. Handing them a task never parks, so an
 * event loop may do it. The JDK's pools take a lock to add a thread, and can park on that.
 */
final class Dispatchers {
  private final LinkedTransferQueue<Runnable> tasks = new LinkedTransferQueue<>();
  private final AtomicInteger threads = new AtomicInteger();
  private final int most;
  private final long idleNanos;

  Dispatchers(int most, long idleNanos) {
    this.most = most;
    this.idleNanos = idleNanos;
  }

  void execute(Runnable task) {
    if (!tasks.tryTransfer(task)) {
      tasks.add(task);
      addThread();
    }
  }

  private void addThread() {
    if (threads.getAndUpdate(count -> Math.min(count + 1, most)) < most) {
      try {
        AgentThread.create("dispatch", this::work).start();
      } catch (RuntimeException | Error noThread) {
        threads.decrementAndGet();
        throw noThread;
      }
    }
  }

  private void work() {
    for (Runnable task; (task = next()) != null; ) {
      Faults.contain(task);
      task = null; // An idle thread must not keep a call's objects alive.
    }
    threads.decrementAndGet();
    if (!tasks.isEmpty()) {
      addThread(); // Whoever added that task may still have counted this thread.
    }
  }

  private @Nullable Runnable next() {
    while (true) {
      try {
        return tasks.poll(idleNanos, TimeUnit.NANOSECONDS);
      } catch (InterruptedException stray) {
        // Left by a task, or by a container that interrupts every thread it finds.
      }
    }
  }
}
