package dev.sluice.support;

import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A few threads that start on demand and end when idle, except for one that stays: the process may
 * have none to spare when the next is needed. Handing them a task never parks, so an event loop may
 * do it. The JDK's pools take a lock to add a thread, and can park on that.
 */
final class Dispatchers {
  private final LinkedTransferQueue<Runnable> tasks = new LinkedTransferQueue<>();
  private final AtomicInteger threads = new AtomicInteger();
  private final String job;
  private final int most;
  private final long idleNanos;

  Dispatchers(String job, int most, long idleNanos) {
    this.job = job;
    this.most = most;
    this.idleNanos = idleNanos;
  }

  /** If this throws, the task will not run. One that finds no thread waits for {@link #keepOne}. */
  void execute(Runnable task) {
    if (!tasks.tryTransfer(task)) {
      tasks.add(task);
      addThread(most);
    }
  }

  /** Starts the thread that stays, unless it runs already. */
  void keepOne() {
    addThread(1);
  }

  private void addThread(int upTo) {
    for (int count = threads.get(); count < upTo; count = threads.get()) {
      if (threads.compareAndSet(count, count + 1)) {
        if (!AgentThread.tryStart(job, this::work)) {
          threads.decrementAndGet();
        }
        return;
      }
    }
  }

  private void work() {
    Runnable step = this::step; // Allocating in the loop could end the thread when memory runs out.
    do {
      Faults.contain(step);
    } while (!mayEnd());
  }

  /** Runs tasks until none has come for a while. */
  private void step() {
    try {
      for (Runnable task; (task = tasks.poll(idleNanos, TimeUnit.NANOSECONDS)) != null; ) {
        Faults.contain(task);
        task = null; // An idle thread must not keep a call's objects alive.
      }
    } catch (InterruptedException stray) {
      // Left by a task, or by a container that interrupts every thread it finds.
    }
  }

  private boolean mayEnd() {
    int count = threads.get();
    if (count <= 1 || !threads.compareAndSet(count, count - 1)) {
      return false;
    }
    if (!tasks.isEmpty()) {
      addThread(most); // Whoever added that task may still have counted this thread.
    }
    return true;
  }
}
