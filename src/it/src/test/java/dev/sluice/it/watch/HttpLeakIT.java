package dev.sluice.it.watch;

import static org.assertj.core.api.Assertions.assertThat;

import app.watch.HttpHabits;
import app.watch.Proving;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;
import java.util.List;

class HttpLeakIT {
  /** More than the kernel buffers, so that the server cannot finish unless the client reads. */
  private static final int LARGE = 16_000_000;

  @OnEachJdk
  void droppedBodyIsNamedAndItsSocketClosed(Jdk jdk) throws Exception {
    try (Jvm jvm = oneCallAtATime(jdk).start()) {
      // So many requested collections in a row could use up their budget on a slow machine.
      jvm.call("collectConstantly");
      for (String habit :
          List.of(
              "dropStream",
              "dropStreamAfterOneByte",
              "dropLines",
              "dropAsyncStream",
              "dropUrlConnectionStream",
              "dropUrlConnectionErrorStream")) {
        try (Origin origin = Origin.http()) {
          jvm.call(habit, origin.url("/?hold=body&size=" + LARGE));
          assertRecovered(jvm, origin, habit);
        }
      }
      for (String habit : List.of("dropStream", "dropUrlConnectionStream")) {
        try (Origin origin = Origin.https()) {
          jvm.call(habit, origin.url("/?hold=body&chunked&size=" + LARGE));
          assertRecovered(jvm, origin, habit);
        }
      }
    }
  }

  @OnEachJdk
  void bodyThatArrivesAfterItsFutureTimedOutIsNamedAndItsSocketClosed(Jdk jdk) throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = oneCallAtATime(jdk).start()) {
      jvm.call("dropLateBody", origin.url("/late?hold=headers&size=" + LARGE));
      assertThat(jvm.text("late")).contains("TimeoutException");
      origin.awaitRequest("/late");
      origin.release("/late");
      assertRecovered(jvm, origin, "dropLateBody");
    }
  }

  @OnEachJdk
  void legalHabitsNeitherStallNorAlarm(Jdk jdk) throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = oneCallAtATime(jdk).settings("leak.request-gc=false").start()) {
      jvm.call("closeNothingLegally", origin.url(), 5).call("collectConstantly");
      Watched.assertNothingElseLeaked(jvm);
      assertThat(jvm.alerts()).allMatch(alert -> alert.resource().equals(Proving.CANARY));
    }
  }

  private static void assertRecovered(Jvm jvm, Origin origin, String habit) {
    jvm.call("fetch", origin.url("/next?close"));
    Watched.assertFirstFrame(
        Watched.awaitAlert(jvm, "LEAK", origin.url()), HttpHabits.class, habit);
    jvm.await("a closed socket after " + habit, () -> origin.connections() == 0);
  }

  private static Fork oneCallAtATime(Jdk jdk) {
    return Watched.fork(HttpHabits.class)
        .on(jdk)
        .trustingOrigins()
        .settings("http.limit=1")
        .expectingLeaks();
  }
}
