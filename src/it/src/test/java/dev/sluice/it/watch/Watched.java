package dev.sluice.it.watch;

import static org.assertj.core.api.Assertions.assertThat;

import app.watch.Proving;
import dev.sluice.it.harness.Alert;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Libraries;
import java.util.List;

/** What the tests of leaks, long holds and deadlocks have in common. */
final class Watched {
  private Watched() {}

  static Fork fork(Class<?> program) {
    return Fork.of(program).libraries(Libraries.HIKARI, Libraries.H2);
  }

  static List<Alert> alerts(Jvm jvm, String kind, String resource) {
    return jvm.alerts(kind).stream().filter(alert -> alert.resource().equals(resource)).toList();
  }

  static Alert awaitAlert(Jvm jvm, String kind, String resource) {
    jvm.await(kind + " " + resource, () -> !alerts(jvm, kind, resource).isEmpty());
    return alerts(jvm, kind, resource).get(0);
  }

  /** Has a {@link Proving} program leak on purpose, and checks that only that was called a leak. */
  static void assertNothingElseLeaked(Jvm jvm) {
    jvm.call("awaitProofs");
    awaitAlert(jvm, "LEAK", Proving.CANARY);
    assertThat(jvm.alerts("LEAK")).filteredOn(a -> !a.resource().equals(Proving.CANARY)).isEmpty();
  }

  static void assertFirstFrame(Alert alert, Class<?> type, String method) {
    assertThat(alert.frames())
        .as(alert.text())
        .first()
        .asString()
        .startsWith(type.getName() + "." + method + "(");
  }
}
