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

  /** If this throws, the task will not run. One that finds no thread waits for {@link #revive}. */
  void execute(Runnable task) {
    if (!tasks.tryTransfer(task)) {
      tasks.add(task);
      addThread();
    }
  }

  void revive() {
    if (threads.get() == 0 && !tasks.isEmpty()) {
      addThread();
    }
  }

  private boolean countThread() {
    for (int count = threads.get(); count < most; count = threads.get()) {
      if (threads.compareAndSet(count, count + 1)) {
        return true;
      }
    }
    return false;
  }

  private void addThread() {
    if (countThread()) {
      try {
        AgentThread.create("dispatch", this::work).start();
      } catch (RuntimeException | Error noThread) {
        threads.decrementAndGet();
        Faults.report(noThread);
      }
    }
  }

  private void work() {
    try {
      for (Runnable task; (task = next()) != null; ) {
        Faults.contain(task);
        task = null; // An idle thread must not keep a call's objects alive.
      }
    } finally {
      threads.decrementAndGet();
    }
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
