package dev.sluice.it.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits on conditions, with one deadline that only a hang reaches. */
public final class Wait {
  public static final Duration DEADLINE = Duration.ofSeconds(Long.getLong("it.deadline", 90));

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(DEADLINE)
        .until(condition);
  }
}
