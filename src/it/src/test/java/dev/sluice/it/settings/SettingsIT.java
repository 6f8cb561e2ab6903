package dev.sluice.it.settings;

import static org.assertj.core.api.Assertions.assertThat;

import app.harness.Probe;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings from each source, judged by what a server sees and what the user is told. */
class SettingsIT {
  private static final int CALLS = 24;

  private final Fork fork = Fork.of(Probe.class);

  @TempDir Path folder;

  @Test
  void eachSourceBeatsTheOneBelow() throws Exception {
    assertConcurrency(fork.env("SLUICE_CONFIG", file("sluice.http.limit=2").toString()), 2);
    assertConcurrency(fork.env("SLUICE_HTTP_LIMIT", "3"), 3);
    assertConcurrency(fork.options("-Dsluice.http.limit=4"), 4);
    assertConcurrency(fork.settings("http.limit=5"), 5);
  }

  @Test
  void fileFromAWindowsEditorReadsLikeACleanOne() throws Exception {
    Path file =
        file("\uFEFFsluice.http.limit = 3  ", "# Réglé à la main", "sluice.http.queue=AUTO ");
    assertThat(assertConcurrency(fork.settings("config=" + file), 3).stderr()).hasLineCount(1);
  }

  @Test
  void longestMatchingRuleWins() throws Exception {
    Path file =
        file(
            "sluice.http.limit=1",
            "sluice.rule.any.match=http://*",
            "sluice.rule.any.limit=2",
            "sluice.rule.loopback.match=http://127.0.0.1",
            "sluice.rule.loopback.limit=4",
            "sluice.rule.secure.match=https://127.0.0.1",
            "sluice.rule.secure.limit=3");
    assertConcurrency(fork.settings("config=" + file), 4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http.limit=off",
        "http.limit=1,mode=off",
        "http.limit=1,http.queue=0,mode=observe"
      })
  void guardCanBeLifted(String settings) throws Exception {
    assertConcurrency(fork.settings(settings), CALLS);
  }

  @Test
  void badValueStopsTheJvmAndNamesKeySourceAndExpectation() throws Exception {
    assertStops(
        Fork.of(Probe.class).settings("http.limit=0"),
        "sluice.http.limit",
        "agent argument",
        "auto");
    assertStops(
        Fork.of(Probe.class).options("-Dsluice.jdbc.max-wait=soon"),
        "sluice.jdbc.max-wait",
        "system property",
        "forever");
    assertStops(
        Fork.of(Probe.class).env("SLUICE_MODE", "strict"), "sluice.mode", "SLUICE_MODE", "enforce");
    Path file = file("sluice.http.queue=-1");
    assertStops(fork.settings("config=" + file), "sluice.http.queue", file.toString(), "auto");
  }

  @Test
  void missingFileStopsTheJvm() throws Exception {
    Path missing = folder.resolve("missing.properties");
    assertStops(fork.settings("config=" + missing), missing + " does not exist");
  }

  @Test
  void badUrlIsNotEchoed() throws Exception {
    fork.settings("rule.pay.match=https://ann:s3cret@127.0.0.1/s3cret?key=s3cret");
    assertThat(assertStops(fork, "sluice.rule.pay.match").stderr()).doesNotContain("s3cret");
  }

  @Test
  void badValueOnlyWarnsInObserveMode() throws Exception {
    Jvm jvm = assertConcurrency(fork.settings("mode=observe", "http.limit=many"), CALLS);
    assertThat(jvm.stderr()).contains("sluice.http.limit");
  }

  @Test
  void unknownKeyAndInjectedMonitorPortOnlyWarn() throws Exception {
    fork.settings("http.limit=2", "http.max-wiat=1s")
        .env("SLUICE_MONITOR_PORT", "tcp://127.0.0.1:80");
    assertThat(assertConcurrency(fork, 2).stderr())
        .contains("sluice.http.max-wiat", "sluice.http.max-wait", "SLUICE_MONITOR_PORT");
  }

  private static Jvm assertConcurrency(Fork fork, int expected) throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = fork.start()) {
      jvm.call("fetch", origin.url("/?delay=20&meet=" + expected), CALLS);
      assertThat(jvm.text("failure")).isEqualTo("none");
      assertThat(origin.peak()).isEqualTo(expected);
      return jvm;
    }
  }

  /** One line and a plain exit: no crash report, and {@code main} never runs. */
  private static Jvm assertStops(Fork fork, String... message) throws IOException {
    Jvm jvm = fork.options("-Xlog:class+load:file=loaded").expectingFailure().run();
    assertThat(jvm.exitCode()).isBetween(1, 127);
    assertThat(jvm.stderr()).startsWith("[sluice] ").hasLineCount(1).contains(message);
    assertThat(jvm.stdout()).isEmpty();
    assertThat(jvm.folder().resolve("loaded")).content().doesNotContain(Probe.class.getName());
    return jvm;
  }

  private Path file(String... lines) throws IOException {
    return Files.writeString(folder.resolve("sluice.properties"), String.join("\r\n", lines));
  }
}
