package dev.sluice.it.harm;

import static org.assertj.core.api.Assertions.assertThat;

import app.harm.Copies;
import dev.sluice.it.harness.Alert;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Libraries;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecondCopyIT {
  @Test
  void aFaultInOneCopyCostsNoTransactionAndLeavesTheOtherGuarded() throws Exception {
    Fork fork = Fork.of(Copies.class).libraries(Libraries.HIKARI, Libraries.H2);
    try (Jvm jvm = fork.expectingFaults().expectingLeaks().start()) {
      for (String fault : List.of("stoppedLoader", "corruptClass")) {
        assertThat(jvm.call(fault).number("saved")).as(fault).isOne();
        assertThat(List.of(jvm.text("waiter"), jvm.text("rival"))).containsOnly("ok");
      }
      assertThat(jvm.stderr()).contains("could not be read", "could not be woven");

      jvm.call("leak").awaitAlert("LEAK");
      assertThat(jvm.alerts("LEAK")).extracting(Alert::resource).containsOnly("pool:leaky");
    }
  }
}
