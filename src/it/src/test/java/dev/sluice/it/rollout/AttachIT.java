package dev.sluice.it.rollout;

import static dev.sluice.it.rollout.Services.BURST;
import static dev.sluice.it.rollout.Services.assertAtOnce;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Database;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;
import dev.sluice.it.jdbc.ShopTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line, from a copy of the jar with an awkward path. */
class AttachIT {
  private static final List<String> APIS = List.of("SEND", "URL_CONNECTION");

  private Path jar;

  @BeforeEach
  void copyJar(@TempDir Path folder) throws IOException {
    Path awkward = Files.createDirectory(folder.resolve("my agents! 100% #1"));
    jar = Files.copy(Fork.AGENT, awkward.resolve("any name+.bin"));
  }

  @OnEachJdk
  void guardsABusyJvmAndSparesWhatWasUnderWay(Jdk jdk) throws Exception {
    try (Database database = Database.h2();
        Origin origin = Origin.http();
        Jvm service = Services.fork().on(jdk).withoutAgent().start()) {
      ShopTables tables = ShopTables.createIn(database);
      service.call("open", "orders", database.url(), 4, Services.PATIENT).call("hold", 2);
      service.call("startBorrowing", 3);
      for (String api : APIS) {
        service.call("begin", api, api, origin.url("/" + api + "?hold=body"));
        origin.awaitRequest("/" + api);
      }

      Jvm refused = command("attach", service.pid(), "http.limit=0");
      assertThat(refused.exitCode()).isEqualTo(1);
      assertThat(refused.stderr()).hasLineCount(1).contains("sluice.http.limit", "expected");
      assertAtOnce(service, "SEND", BURST);

      Jvm attached = command("attach", service.pid(), "http.limit=2", "jdbc.limit=3,typo=1");
      assertThat(attached.exitCode()).as("%s", attached).isZero();
      assertThat(attached.stdout()).contains("unknown key", "in enforce mode");

      Jvm again = command("attach", service.pid(), "http.limit=5");
      assertThat(again.exitCode()).isEqualTo(1);
      assertThat(again.stderr()).contains("already attached");

      for (String api : APIS) {
        origin.release("/" + api);
        assertThat(service.text(api)).isEqualTo("ok");
        assertAtOnce(service, api, 2);
      }
      service.call("stopBorrowing").call("collect");
      assertThat(service.stdout().lines().filter(line -> line.startsWith("figure borrower")))
          .hasSize(3)
          .allMatch(line -> line.endsWith("=ok"));
      tables.assertLimit(service, 2); // The pool's size, less the two borrowed before.
      service.call("closeHeld");
      tables.assertLimit(service, 3);
    }
  }

  @Test
  void theSameCopyWorksAtLaunchAndIsNotAttachedTwice() throws Exception {
    Fork fork = Services.fork().withoutAgent();
    fork.env("JAVA_TOOL_OPTIONS", "\"-javaagent:" + jar + "=http.limit=2\"");
    try (Jvm service = fork.start()) {
      assertAtOnce(service, "SEND", 2);
      assertThat(command("attach", service.pid()).stderr()).contains("already attached");
    }
    assertThat(command("--version").stdout()).matches("Sluice \\d+\\.\\d+\\.\\d+\\S*\\R");
    Jvm help = command("--help");
    assertThat(help.exitCode()).isZero();
    assertThat(help.stdout()).contains("check FILE", "attach PID");
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlive() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    try {
      Jvm refused = command("attach", cat.pid());
      assertThat(refused.exitCode()).isEqualTo(1);
      assertThat(refused.stderr()).contains("is not a JVM");

      cat.getOutputStream().write("alive".getBytes(UTF_8));
      cat.getOutputStream().close();
      assertThat(cat.getInputStream()).hasContent("alive");
    } finally {
      cat.destroy();
    }
  }

  private Jvm command(Object... words) throws IOException {
    return Fork.launching("-jar", jar.toString())
        .args(words)
        .withoutAgent()
        .expectingFailure()
        .run();
  }
}
