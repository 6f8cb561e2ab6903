package dev.sluice.report.alerts;

import static dev.sluice.report.alerts.Samples.leak;
import static dev.sluice.report.alerts.Samples.values;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AlertsFileTest {
  private static final int CAP = 2000;

  private final List<String> console = new ArrayList<>();
  private Path path;
  private AlertsFile file;

  @BeforeEach
  void open(@TempDir Path folder) {
    path = folder.resolve("alerts.jsonl");
    file = at(path);
  }

  @Test
  void anyNameStaysOneLineAndReadsBackTheSame() throws IOException {
    String name = "pool:\"a\\\n\r\u2028\u0085é😀\uD800";

    assertThat(file.deliver(leak(name))).isTrue();

    assertThat(Files.readString(path)).matches("[ -~]*\n");
    assertThat(values(Files.readString(path)))
        .containsEntry("/resource", name)
        .containsEntry("/version", "1")
        .containsEntry("/time", "2026-03-02T09:30:00.123Z")
        .containsEntry("/stack/1", "outer");
  }

  @Test
  void anEarlierRunsLinesAreKeptEvenIfItDiedInMidLine() throws IOException {
    Files.writeString(path, "{\"whole\":1}\n{\"tor");

    file.deliver(leak("next"));

    List<String> lines = Files.readAllLines(path);
    assertThat(lines).hasSize(3).startsWith("{\"whole\":1}", "{\"tor");
    assertThat(values(lines.get(2))).containsEntry("/resource", "next");
  }

  @Test
  void rollsOverBetweenLinesAndKeepsOnePredecessor() throws IOException {
    for (int i = 100; i < 200; i++) {
      file.deliver(leak("r" + i));
      assertThat(Files.size(path)).isLessThanOrEqualTo(CAP);
    }

    List<String> kept = new ArrayList<>(resources(Path.of(path + ".1")));
    kept.addAll(resources(path));
    assertThat(kept).isSorted().endsWith("r199").startsWith("r" + (200 - kept.size()));
    assertThat(path.getParent().toFile().list()).hasSize(2);
  }

  @Test
  void anOversizedFileOfAnEarlierRunIsMovedWhole() throws IOException {
    String earlier = "{}\n".repeat(CAP);
    Files.writeString(path, earlier);

    file.deliver(leak("next"));

    assertThat(Path.of(path + ".1")).hasContent(earlier);
    assertThat(resources(path)).containsExactly("next");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void followsARotationByAnotherProgram() throws IOException {
    file.deliver(leak("before"));
    Path moved = Files.move(path, path.resolveSibling("moved"));
    Files.createFile(path);
    file.deliver(leak("after"));

    assertThat(resources(moved)).containsExactly("before");
    assertThat(resources(path)).containsExactly("after");
  }

  @Test
  void anUnwritablePathWarnsOnceAndRecovers() throws IOException {
    Files.createFile(path);
    AlertsFile blocked = at(path.resolve("logs/alerts"));

    blocked.prepare();
    assertThat(console).singleElement().asString().contains("sluice.alerts.file", path.toString());
    assertThat(blocked.deliver(leak("lost"))).isFalse();
    Files.delete(path);

    assertThat(blocked.deliver(leak("kept"))).isTrue();
    assertThat(resources(path.resolve("logs/alerts"))).containsExactly("kept");
    assertThat(console).hasSize(2).endsWith("sluice.alerts.file works again");
  }

  private AlertsFile at(Path where) {
    return new AlertsFile(where.toString(), CAP, console::add);
  }

  private static List<String> resources(Path file) throws IOException {
    return Files.readAllLines(file).stream().map(line -> values(line).get("/resource")).toList();
  }
}
