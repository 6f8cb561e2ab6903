package dev.sluice.alert;

import dev.sluice.support.AgentThread;
import dev.sluice.support.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Sends each alert to every outlet, and sees the last ones out when the JVM exits. */
public final class Outlets implements Consumer<Alert> {
  /** An outlet that takes longer than this at exit is stuck, and must not hold the JVM up. */
  private static final long LONGEST_FAREWELL = 200 * Clock.MILLISECOND;

  private final List<Outlet> outlets =
      new CopyOnWriteArrayList<>(List.of(new Outlet("console", Console::print)));
  private final List<Runnable> lastWords = new CopyOnWriteArrayList<>();
  private final AtomicBoolean hooked = new AtomicBoolean();

  /** Runs a task at exit, if there has been any alert, before the outlets are drained. */
  public void beforeExit(Runnable task) {
    lastWords.add(task);
  }

  @Override
  public void accept(Alert alert) {
    outlets.forEach(outlet -> outlet.accept(alert));
    if (hooked.compareAndSet(false, true)) {
      try {
        Runtime.getRuntime().addShutdownHook(AgentThread.create("exit", this::drain));
      } catch (IllegalStateException alreadyExiting) {
        // The alert is on its way, and gets out if the JVM lasts long enough.
      }
    }
  }

  private void drain() {
    lastWords.forEach(Runnable::run);
    long deadline = Clock.SYSTEM.now() + LONGEST_FAREWELL;
    while (!outlets.stream().allMatch(Outlet::isDrained) && Clock.SYSTEM.now() < deadline) {
      LockSupport.parkNanos(Clock.MILLISECOND);
    }
  }
}
