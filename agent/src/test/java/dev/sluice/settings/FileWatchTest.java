package dev.sluice.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.settings.FileWatch.Accepted;
import dev.sluice.settings.FileWatch.Outcome;
import dev.sluice.settings.FileWatch.Refused;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileWatchTest {
  private Path file;
  private FileWatch watch;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    file = folder.resolve("sluice.properties");
    start("sluice.http.limit=2\n", "jdbc.limit=7");
  }

  @Test
  void anUntouchedFileIsNoNews() {
    assertThat(poll(20)).isEmpty();
  }

  @Test
  void anEditOfTheSameSizeAndTimeIsSeenOnce() throws IOException {
    FileTime time = Files.getLastModifiedTime(file);
    Files.setLastModifiedTime(write("sluice.http.limit=3\n"), time);

    Accepted accepted = (Accepted) only(poll(FileWatch.STEADY));

    assertThat(accepted.changes()).containsExactly("sluice.http.limit=3");
    assertThat(accepted.settings().policy(Kind.HTTP, "http://a:80").limit()).isEqualTo(3);
    assertThat(poll(20)).isEmpty();
  }

  @Test
  void argumentsStillBeatTheFileAndARemovedKeyReturnsToItsDefault() throws IOException {
    write("sluice.jdbc.limit=1\n");

    Accepted accepted = (Accepted) only(poll(20));

    assertThat(accepted.changes()).containsExactly("sluice.http.limit is unset");
    assertThat(accepted.settings().policy(Kind.JDBC, "pool:a").limit()).isEqualTo(7);
    assertThat(accepted.settings().policy(Kind.HTTP, "http://a:80").limit()).isEqualTo(Policy.AUTO);
  }

  @Test
  void aFileBeingReplacedOrWrittenIsLeftAloneUntilItIsWhole() throws IOException {
    Files.delete(file);
    assertThat(poll(FileWatch.STEADY_IF_DOUBTFUL - 1)).isEmpty();
    for (String part : List.of("", "sluice.http.limit=2", "sluice.http.limit=200\nsluice.mode=o")) {
      write(part);
      assertThat(poll(FileWatch.STEADY_IF_DOUBTFUL - 1)).isEmpty();
    }
    write("sluice.http.limit=200\n");
    assertThat(poll(FileWatch.STEADY - 1)).isEmpty();
    write("sluice.http.limit=200\nsluice.mode=observe");

    assertThat(((Accepted) only(poll(20))).changes())
        .containsExactly("sluice.http.limit=200", "sluice.mode=observe");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "sluice.http.limit=0\n",
        "sluice.mode=observe\nsluice.http.limit=many\n",
        "sluice.mode=of\n",
        "sluice.http.limit=\\u12\n",
        "s\0l\0"
      })
  void aBadFileIsRefusedOnceAndChangesNothing(String text) throws IOException {
    write(text);
    assertThat(((Refused) only(poll(20))).errors()).hasSize(1);

    write("sluice.http.limit=2\n");
    assertThat(((Accepted) only(poll(20))).changes()).isEmpty();
  }

  @Test
  void aFileThatStaysMissingIsRefused() throws IOException {
    Files.delete(file);
    assertThat(((Refused) only(poll(20))).errors()).containsExactly(file + " does not exist");
  }

  @Test
  void anErrorThatObserveModeStartedWithOnlyStandsInTheWayOfEnforcing() throws IOException {
    start("sluice.mode=observe\n", "jdbc.limit=many");

    write("sluice.mode=observe\nsluice.http.limit=4\n");
    assertThat(only(poll(20))).isInstanceOf(Accepted.class);
    write("sluice.mode=enforce\nsluice.http.limit=4\n");
    assertThat(only(poll(20))).isInstanceOf(Refused.class);
  }

  @Test
  void keysReadAtStartKeepTheirValuesAndAreNamedWithoutThem() throws IOException {
    start("sluice.monitor.port=9404\n", "");
    write("sluice.alerts.webhook=https://chat.test/hunter2\nsluice.http.queue=5\n");

    Accepted accepted = (Accepted) only(poll(20));

    assertThat(accepted.needRestart())
        .containsExactly("sluice.alerts.webhook", "sluice.monitor.port");
    assertThat(accepted.changes()).containsExactly("sluice.http.queue=5");
    assertThat(accepted.settings().monitorPort()).hasValue(9404);
    assertThat(accepted.settings().alertsWebhook()).isNull();
  }

  private void start(String text, String arguments) throws IOException {
    watch = new FileWatch(Settings.of("config=" + write(text) + "," + arguments));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(file, text);
  }

  private List<Outcome> poll(int times) {
    List<Outcome> outcomes = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      outcomes.add(watch.poll());
    }
    outcomes.removeIf(Objects::isNull);
    return outcomes;
  }

  private static Outcome only(List<Outcome> outcomes) {
    assertThat(outcomes).hasSize(1);
    return outcomes.get(0);
  }
}
