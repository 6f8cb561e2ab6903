package dev.sluice.support;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Where Sluice's own failures go instead of to the application. Each place is printed once. */
public final class Faults {
  private static final int MOST_PRINTED = 20;
  private static final int FRAMES = 8;
  private static final Set<String> printed = ConcurrentHashMap.newKeySet();
  private static final LongAdder count = new LongAdder();

  private Faults() {}

  /** Never throws, even where the fault is that memory or the stack has run out. */
  public static void report(Throwable fault) {
    try {
      count.increment();
      print(fault);
    } catch (RuntimeException | Error cannotEvenPrint) {
      // The caller has permits to return, or a thread to keep alive.
    }
  }

  /** The type and frames only: the message may be a library's, and hold a secret. */
  private static void print(Throwable fault) {
    StringBuilder text = new StringBuilder("[sluice] internal fault, calls are unaffected: ");
    text.append(fault.getClass().getName());
    StackTraceElement[] frames = fault.getStackTrace();
    for (int i = 0; i < Math.min(FRAMES, frames.length); i++) {
      text.append(System.lineSeparator()).append("    at ").append(frames[i]);
    }
    if (printed.size() < MOST_PRINTED && printed.add(text.toString())) {
      System.err.println(text);
    }
  }

  public static long count() {
    return count.sum();
  }

  /** Runs a task, and reports whatever it throws. */
  public static void contain(Runnable task) {
    try {
      task.run();
    } catch (Throwable fault) {
      report(fault);
    }
  }
}
