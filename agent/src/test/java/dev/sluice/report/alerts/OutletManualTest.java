package dev.sluice.report.alerts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.alert.Alert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keeps docs/alert-outlets.md in step with the code. */
class OutletManualTest {
  private final String manual = Files.readString(Path.of("../docs/alert-outlets.md"));

  OutletManualTest() throws IOException {}

  @Test
  void describesEveryFieldAndKind() throws IOException {
    String line = new String(AlertJson.line(Samples.leak("pool:orders")), UTF_8);
    List<String> rows =
        Samples.values(line).keySet().stream()
            .map(pointer -> "| `" + pointer.split("/", -1)[1] + "` |")
            .toList();

    assertThat(manual)
        .contains(rows)
        .contains(Arrays.stream(Alert.Kind.values()).map(kind -> "`" + kind + "`").toList())
        .contains("\"version\": " + AlertJson.VERSION + ",");
  }

  @Test
  void statesTheLimits() {
    assertThat(manual)
        .contains(
            AlertsFile.MOST_BYTES / 1024 / 1024 + " MiB",
            Webhook.MOST_QUEUED + " alerts",
            "within " + Webhook.TIMEOUT.toSeconds() + " s");
  }
}
