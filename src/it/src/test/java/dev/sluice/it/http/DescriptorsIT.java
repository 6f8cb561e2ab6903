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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** More calls than the process has descriptors, with no settings. */
class DescriptorsIT {
  private static final int DESCRIPTORS = 256;

  /** Also fails a budget so timid that it never lets 32 calls run together. */
  private static final String SLOW = "/?meet=32&delay=250";

  /** Each burst also has to clear away the idle sockets of the one before. */
  @ParameterizedTest
  @MethodSource(Transport.ALL)
  void burstsDrain(Transport transport) throws Exception {
    // Handshakes are costly, so https runs at half the scale.
    int descriptors = transport.scheme().equals("https") ? DESCRIPTORS / 2 : DESCRIPTORS;
    try (Jvm jvm = transport.fork().descriptors(descriptors).start();
        Origin first = transport.origin();
        Origin second = transport.origin()) {
      for (Api api : Api.values()) {
        Origin origin = api == Api.SEND_ASYNC ? second : first;
        jvm.call("burst", api, origin.url(SLOW), descriptors * 5 / 4);
        assertThat(jvm.text("failure")).as(api.name()).isEqualTo("none");
        assertThat(origin.peak()).isLessThan(descriptors);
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
