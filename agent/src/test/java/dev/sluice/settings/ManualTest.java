package dev.sluice.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps docs/settings.md in step with the code. */
class ManualTest {
  private static String manual;

  @BeforeAll
  static void readManual() throws IOException {
    manual = String.join("\n", Files.readAllLines(Path.of("../docs/settings.md")));
  }

  /** Returns the cells of every table whose first column has the given heading. */
  private static List<List<String>> rows(String heading) {
    List<List<String>> rows = new ArrayList<>();
    boolean inTable = false;
    for (String line : manual.lines().toList()) {
      inTable = line.startsWith("| " + heading + " |") || (inTable && line.startsWith("|"));
      if (inTable && line.startsWith("| `")) {
        rows.add(List.of(line.substring(2).replace("`", "").split(" ?\\| ?")));
      }
    }
    return rows;
  }

  private static String block(String language) {
    int start = manual.indexOf('\n', manual.indexOf("```" + language)) + 1;
    return manual.substring(start, manual.indexOf("\n```", start));
  }

  @Test
  void listsEveryKeyWithItsDefault() {
    List<String> table = new ArrayList<>();
    for (Key key : Key.values()) {
      String prefix = key.scope == Key.Scope.PROCESS ? Key.PREFIX : "";
      table.add(prefix + key.label + "=" + Objects.toString(key.defaultText, ""));
    }

    assertThat(rows("Key"))
        .map(row -> row.get(0) + "=" + row.get(1))
        .containsExactlyInAnyOrderElementsOf(table);
  }

  @Test
  void patternsCoverWhatItSays() throws BadValue {
    assertThat(rows("Pattern")).isNotEmpty();
    for (List<String> row : rows("Pattern")) {
      Match match = Match.parse(row.get(0));
      assertThat(match.matches(row.get(1))).as("%s", row).isTrue();
      assertThat(match.matches(row.get(2))).as("%s", row).isFalse();
    }
  }

  @Test
  void examplesAreReal(@TempDir Path directory) throws IOException {
    Settings settings =
        Settings.of("config=" + Files.writeString(directory.resolve("file"), block("properties")));

    assertThat(settings.errors()).isEmpty();
    assertThat(settings.warnings()).isEmpty();
    assertThat(settings.policy(Kind.HTTP, "https://eu.payments.example:443").limit()).isEqualTo(8);
    assertThat(Settings.of("http.limit=0").errors()).containsExactly(block("text"));
  }

  @Test
  void statesTheLimits() {
    assertThat(manual)
        .contains(
            SettingsFile.MOST_BYTES / 1024 + " KiB",
            SettingsReader.LONGEST_VALUE + " characters",
            "a key " + Spelling.LONGEST_NAME,
            "first " + SettingsReader.MOST_UNKNOWN_KEYS);
  }
}
