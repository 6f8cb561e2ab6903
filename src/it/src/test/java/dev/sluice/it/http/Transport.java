package dev.sluice.it.http;

import app.http.JdkCalls;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Origin;
import java.io.IOException;
import java.util.stream.Stream;

/** A JDK and a scheme: each pair takes its own path through the JDK's clients. */
record Transport(Jdk jdk, String scheme) {
  static final String ALL = "dev.sluice.it.http.Transport#all";

  static Stream<Transport> all() {
    return Jdk.all().stream()
        .flatMap(jdk -> Stream.of(new Transport(jdk, "http"), new Transport(jdk, "https")));
  }

  Fork fork() {
    return Fork.of(JdkCalls.class).on(jdk).trustingOrigins();
  }

  Origin origin() throws IOException {
    return Origin.of(scheme);
  }

  @Override
  public String toString() {
    return scheme + " on " + jdk;
  }
}
