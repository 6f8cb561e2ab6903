package dev.sluice.it.descriptors;

import static dev.sluice.it.harness.Libraries.HIKARI;
import static org.assertj.core.api.Assertions.assertThat;

import app.descriptors.PoolPerTask;
import app.descriptors.Spender;
import dev.sluice.it.harness.Database;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Descriptors that no permit covers, under a limit that the operating system enforces. */
@EnabledOnOs(OS.LINUX)
class BudgetIT {
  private static final int LIMIT = 128;
  private static final int MARK = 96;

  @OnEachJdk
  void aClientPerTaskSucceedsAndItsLineIsNamed(Jdk jdk) throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = Fork.of(Spender.class).on(jdk).descriptors(LIMIT).start()) {
      jvm.call("burst", origin.url("/"), 1).call("clientPerTask", origin.url("/?delay=20"), 80);

      assertThat(jvm.text("failure")).isEqualTo("none");
      assertThat(jvm.awaitAlert("SATURATED").text())
          .containsPattern(
              "\\d+ JDK HttpClients created at app.descriptors.Spender.callWithOwnClient\\(");
    }
  }

  /** Bursts close their connections, so that no case leaves idle sockets to the next. */
  @Test
  void callsMakeDoWithWhatIsLeft() throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = Fork.of(Spender.class).descriptors(LIMIT).start()) {
      aHungOriginLeavesRoomForOthers(jvm, origin);
      filesAndInboundSocketsComeFirst(jvm);
      aProcessThatIsFullStillMakesCalls(jvm, origin);
      clientsThatAreKeptAreStillCreated(jvm, origin);
    }
  }

  @Test
  void whatFitsUnderTheLimitGoesAhead() throws Exception {
    try (Origin origin = Origin.http();
        Origin events = Origin.http();
        Jvm jvm = Fork.of(Spender.class).descriptors(256).options("-Xlog:gc").start()) {
      jvm.call("burst", origin.url("/?close"), 1).call("openFiles", 226 - Proc.open(jvm));
      assertThat(jvm.call("burst", origin.url("/?meet=20&close"), 20).number("ok")).isEqualTo(20);
      assertThat(jvm.awaitAlert("SATURATED").text()).contains("descriptors are short");

      jvm.call("closeAll");
      int streams = 240 - Proc.open(jvm);
      jvm.call("begin", events.url("/events?hold=body&close"), streams);
      jvm.await("every stream", () -> events.active() == streams);
      events.release("/events");
      assertThat(jvm.call("finish").text("failure")).isEqualTo("none");
      assertThat(jvm.stdout()).as("collections asked for").doesNotContain("System.gc()");
    }
  }

  @Test
  void connectionsThatWereOnlyAskedForTheirStatusAreCollected() throws Exception {
    // So roomy that no collection happens by luck.
    Fork fork = Fork.of(Spender.class).descriptors(LIMIT).options("-Xmn256m");
    try (Origin origin = Origin.http();
        Jvm jvm = fork.start()) {
      jvm.call("askOnlyForStatus", origin.url("/"), 3 * LIMIT);
      assertThat(origin.paths()).hasSize(3 * LIMIT);
    }
  }

  @Test
  void clientsThatFitAreCreatedWithoutAWait() throws Exception {
    try (Jvm jvm = Fork.of(Spender.class).descriptors(256).options("-Xlog:gc").start()) {
      assertThat(jvm.call("keepClients", 100).number("clients")).isEqualTo(100);
      assertThat(jvm.stderr()).doesNotContain("wait for room");
      assertThat(jvm.stdout()).doesNotContain("System.gc()");
    }
  }

  @Test
  void theLineThatKeepsCreatingPoolsIsNamed() throws Exception {
    try (Database database = Database.h2();
        Jvm jvm =
            Fork.of(PoolPerTask.class)
                .libraries(HIKARI, database.driver())
                .settings("descriptors.limit=40")
                .start()) {
      jvm.call("tidy", database.url()).call("careless", database.url(), 20);

      assertThat(jvm.awaitAlert("SATURATED").text())
          .containsPattern("\\d+ HikariCP pools created at app.descriptors.PoolPerTask.careless\\(")
          .doesNotContain("tidy");
    }
  }

  private static void aHungOriginLeavesRoomForOthers(Jvm jvm, Origin healthy) throws Exception {
    try (Origin hung = Origin.http()) {
      jvm.call("begin", hung.url("/hung?hold=headers&close"), 2 * LIMIT);
      jvm.await("the hung origin to take all but the last part", () -> Proc.open(jvm) >= MARK - 16);

      jvm.call("burst", healthy.url("/?meet=4&close"), 50);
      assertThat(jvm.text("failure")).isEqualTo("none");
      hung.release("/hung");
      assertThat(jvm.call("finish").text("failure")).isEqualTo("none");
    }
  }

  private static void filesAndInboundSocketsComeFirst(Jvm jvm) throws Exception {
    List<Socket> inbound = new ArrayList<>();
    try (Origin origin = Origin.http()) {
      jvm.call("openFiles", 20).call("listen", 30);
      for (int i = 0; i < 30; i++) {
        inbound.add(new Socket(InetAddress.getLoopbackAddress(), (int) jvm.number("port")));
      }
      assertThat(jvm.text("accepted")).isEqualTo("ok");

      jvm.call("begin", origin.url("/held?hold=headers&close"), LIMIT).call("openFiles", 10);
      origin.release("/held");
      assertThat(jvm.call("finish").text("failure")).isEqualTo("none");
      assertThat(origin.peak()).isLessThan(MARK - 50);
      jvm.call("closeAll");
    } finally {
      for (Socket socket : inbound) {
        socket.close();
      }
    }
  }

  private static void aProcessThatIsFullStillMakesCalls(Jvm jvm, Origin origin) {
    jvm.call("openFiles", 60).call("burst", origin.url("/"), 1).call("openFiles", MARK - 60);
    jvm.await(
        "an alert that counts the files",
        () ->
            jvm.alerts("SATURATED").stream()
                .anyMatch(alert -> alert.text().matches("(?s).*\\b1\\d\\d files.*")));
    assertThat(jvm.stderr()).doesNotContain("secret-name");

    assertThat(jvm.call("burst", origin.url("/"), 3).text("failure")).isEqualTo("none");
    jvm.call("closeAll");
  }

  /** No collection frees these, so waiting for one must end. */
  private static void clientsThatAreKeptAreStillCreated(Jvm jvm, Origin origin) {
    assertThat(jvm.call("keepClients", 52).number("clients")).isEqualTo(52);
    assertThat(jvm.call("burst", origin.url("/"), 3).text("failure")).isEqualTo("none");
  }
}
