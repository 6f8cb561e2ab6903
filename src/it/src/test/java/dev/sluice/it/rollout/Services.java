package dev.sluice.it.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import app.rollout.Service;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Libraries;
import dev.sluice.it.harness.Origin;
import java.io.IOException;

/** Starts a {@link Service}, and measures it at the server. */
final class Services {
  static final int BURST = 12;
  static final int PATIENT = 80_000;

  private Services() {}

  static Fork fork() {
    return Fork.of(Service.class).libraries(Libraries.HIKARI, Libraries.H2, "org.slf4j:slf4j-nop");
  }

  /** A burst of calls must succeed whole, with exactly that many at the server together. */
  static void assertAtOnce(Jvm service, String api, int expected) throws IOException {
    try (Origin origin = Origin.http()) {
      service.call("httpBurst", api, origin.url("/?delay=20&meet=" + expected), BURST);
      assertThat(service.text("failure")).isEqualTo("none");
      assertThat(origin.peak()).isEqualTo(expected);
    }
  }
}
