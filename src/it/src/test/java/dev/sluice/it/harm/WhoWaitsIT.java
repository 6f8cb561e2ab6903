package dev.sluice.it.harm;

import static org.assertj.core.api.Assertions.assertThat;

import app.harm.Crowds;
import dev.sluice.it.harness.Alert;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Full;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Libraries;
import dev.sluice.it.harness.OnEachJdk;
import java.util.List;
import org.junit.jupiter.api.Test;

class WhoWaitsIT {
  @OnEachJdk
  void onlyAFanOutOutwaitsThePoolsTimeout(Jdk jdk) throws Exception {
    try (Jvm jvm = fork().on(jdk).start()) {
      jvm.call("everyKind");

      for (String kind : List.of("own", "cached", "per-task", "requests-fan-out")) {
        assertThat(jvm.number(kind)).as(kind).isZero();
        assertThat(textOf(jvm, kind)).contains("past its library's timeout of 2.0 s");
      }
      for (String kind : List.of("fixed", "fork-join", "request")) {
        assertThat(jvm.number(kind)).as(kind).isPositive();
        assertThat(textOf(jvm, kind))
            .contains("its library's timeout passed")
            .doesNotContain("max-wait");
      }

      assertThat(jvm.call("overtaken").number("failed")).isZero();
    }
  }

  /** Java 25 pins as 21 does with its old kind of lock. */
  @Full
  @Test
  void pinnedWaitersDoNotFreezeTheHolders() throws Exception {
    Fork fork = fork().on(Jdk.of(25)).settings("jdbc.limit=4");
    fork.options(
        "-XX:LockingMode=1", "-Djdk.pollerMode=1", "-Djdk.virtualThreadScheduler.parallelism=2");
    try (Jvm jvm = fork.start()) {
      assertThat(jvm.call("pinned").number("ok")).isEqualTo(60);
      assertThat(jvm.awaitAlert("SATURATED").text()).contains("pinned its carrier thread");
    }
  }

  private static Fork fork() {
    return Fork.of(Crowds.class).libraries(Libraries.HIKARI, Libraries.H2);
  }

  private static String textOf(Jvm jvm, String pool) {
    return jvm.alerts("SATURATED").stream()
        .filter(alert -> alert.resource().equals("pool:" + pool))
        .map(Alert::text)
        .toList()
        .toString();
  }
}
