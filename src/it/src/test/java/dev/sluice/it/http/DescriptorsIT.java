package dev.sluice.it.http;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import app.http.Api;
import app.http.JdkCalls;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** More calls than the process has descriptors, with no settings. */
class DescriptorsIT {
  private static final int DESCRIPTORS = 256;
  private static final int CALLS = 400;

  /** Also fails a budget so timid that it never lets 32 calls run together. */
  private static final String SLOW = "/?meet=32&delay=250";

  @Test
  void withoutTheAgentTheBurstFails() throws Exception {
    Fork bare = Fork.of(JdkCalls.class).descriptors(DESCRIPTORS).withoutAgent();
    try (Origin origin = Origin.http();
        Jvm jvm = bare.start()) {
      jvm.call("fetch", Api.URL_CONNECTION, "GET", origin.url("/"));
      jvm.call("burst", Api.URL_CONNECTION, origin.url("/?delay=3000"), CALLS);
      assertThat(jvm.text("failure")).contains("Too many open files");
    }
  }

  /** Each burst also has to clear away the idle sockets of the one before. */
  @ParameterizedTest
  @MethodSource(Transport.ALL)
  void burstsDrain(Transport transport) throws Exception {
    try (Jvm jvm = transport.fork().descriptors(DESCRIPTORS).start();
        Origin first = transport.origin();
        Origin second = transport.origin()) {
      for (Api api : Api.values()) {
        Origin origin = api == Api.SEND_ASYNC ? second : first;
        jvm.call("burst", api, origin.url(SLOW), CALLS);
        assertThat(jvm.text("failure")).as(api.name()).isEqualTo("none");
        assertThat(origin.peak()).isLessThan(DESCRIPTORS);
      }
    }
  }

  @OnEachJdk
  void idleSocketsOfManyOriginsAreClosed(Jdk jdk) throws Exception {
    List<Origin> origins = new ArrayList<>();
    try (Jvm jvm = Fork.of(JdkCalls.class).on(jdk).descriptors(DESCRIPTORS).start()) {
      for (int i = 0; i < DESCRIPTORS + 30; i++) {
        origins.add(Origin.http());
      }
      String urls = origins.stream().map(origin -> origin.url("/")).collect(joining(" "));
      for (Api api : List.of(Api.SEND, Api.URL_CONNECTION)) {
        assertThat(jvm.call("crawl", api, urls).text("crawl")).as(api.name()).isEqualTo("ok");
      }
    } finally {
      for (Origin origin : origins) {
        origin.close();
      }
    }
  }
}
