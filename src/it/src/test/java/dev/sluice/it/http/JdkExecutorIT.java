package dev.sluice.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import app.http.OwnExecutor;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;

class JdkExecutorIT {
  @OnEachJdk
  void onlyASubscriberThatMightBlockCostsTheExecutorATask(Jdk jdk) throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = Fork.of(OwnExecutor.class).on(jdk).start()) {
      jvm.call("fetch", origin.url("/?size=10"), 20);
      assertThat(jvm.number("plain")).isZero();
      assertThat(jvm.number("mapped")).isEqualTo(20);
    }
  }
}
