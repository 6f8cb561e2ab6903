package dev.sluice.it.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import app.reactive.Calls;
import app.reactive.JdkAsyncCalls;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;

/** The JDK's client against a server that allows ten streams. */
class JdkHttp2IT {
  private static final int DESCRIPTORS = 100;

  @OnEachJdk
  void burstsWaitForStreams(Jdk jdk) throws Exception {
    Fork fork = Fork.of(Calls.class).args(JdkAsyncCalls.class.getName()).trustingOrigins();
    try (Jvm jvm = fork.on(jdk).descriptors(DESCRIPTORS).start()) {
      Cases cases = new Cases(jvm);
      for (String scheme : new String[] {"https", "http"}) {
        try (ModernOrigin origin = new ModernOrigin(scheme)) {
          cases.succeed(origin.url("/slow"), 150); // Cold.
          cases.succeed(origin.url("/slow"), 150);
          cases.succeed(origin.url("/moved"), 50);
        }
      }
      cases.idleSocketsAreClosed(DESCRIPTORS, true);
    }
  }

  @OnEachJdk
  void streamsAndOtherConnectionsKeepTheCountRight(Jdk jdk) throws Exception {
    try (Jvm jvm = Cases.fork(JdkAsyncCalls.class).on(jdk).start()) {
      Cases cases = new Cases(jvm);
      theStreamLimitQueuesOnlyThatClientsCalls(jvm, cases);
      cases.aWebSocketTakesNoPermit("ws");
      cases.aProxiedCallCountsAgainstItsOrigin();
      cases.theCallersContextSurvivesAWait();
    }
  }

  private static void theStreamLimitQueuesOnlyThatClientsCalls(Jvm jvm, Cases cases)
      throws Exception {
    try (ModernOrigin origin = new ModernOrigin("https")) {
      cases.succeed(origin.url("/slow"), 1);
      cases.succeed(origin.url("/slow"), 1);
      jvm.call("begin", "first", origin.url("/held"), 40);
      jvm.call("begin", "cancelled", origin.url("/held"), 10).call("cancel", "cancelled");
      jvm.call("beginWithin", "late", origin.url("/held"), 100).call("finish", "late");
      assertThat(jvm.text("failure")).startsWith("java.net.http.HttpTimeoutException: Sluice:");
      jvm.await("every stream in use", () -> origin.active() == ModernOrigin.STREAMS);
      assertThat(origin.connections()).isOne();

      jvm.call("use", "another").call("begin", "second", origin.url("/held"), 20);
      jvm.await("the origin's own limit", () -> origin.active() == Cases.LIMIT);
      origin.release();
      cases.finish("first");
      cases.finish("second");
    }
  }
}
