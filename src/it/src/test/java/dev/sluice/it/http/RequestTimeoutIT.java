package dev.sluice.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import app.http.Api;
import app.http.JdkCalls;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;

/** The client arms its timer when a call is sent, which would allow the whole timeout again. */
class RequestTimeoutIT {
  @OnEachJdk
  void timeInLineCountsAgainstTheTimeout(Jdk jdk) throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = Fork.of(JdkCalls.class).on(jdk).settings("http.limit=1").start()) {
      jvm.call("begin", Api.SEND, "holder", origin.url("/holder?delay=2500"));
      origin.awaitRequest("/holder");
      // Neither the wait nor the answer takes three seconds; together they take over five.
      jvm.call("fetchWithin", Api.SEND, origin.url("/slow?delay=2900"), 3000);
      assertThat(jvm.text("result"))
          .matches("java\\.net\\.http\\.Http(Connect)?TimeoutException.*");
      assertThat(jvm.call("fetch", Api.SEND, "GET", origin.url("/")).text("result"))
          .isEqualTo("ok");
    }
  }
}
