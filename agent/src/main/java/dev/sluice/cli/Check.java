package dev.sluice.cli;

import dev.sluice.boot.Agent;
import dev.sluice.settings.Effective;
import dev.sluice.settings.Settings;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Shows what a JVM with this environment would make of a settings file. */
final class Check {
  private static final int WIDEST_COLUMN = 60;

  private Check() {}

  static void run(String file, Properties system, Map<String, String> environment, PrintStream out)
      throws Failure {
    Properties withFile = (Properties) system.clone();
    withFile.setProperty("sluice.config", file);
    Settings settings = Settings.read("", withFile, environment);

    List<Effective> rows =
        settings.effective().stream().filter(row -> !row.key().equals("sluice.config")).toList();
    int width = rows.stream().mapToInt(row -> pair(row).length()).max().orElse(1);
    if (settings.hasReadFile()) {
      String format = "%-" + Math.min(width, WIDEST_COLUMN) + "s  # %s%n";
      rows.forEach(row -> out.printf(format, pair(row), row.source()));
    }

    List<String> problems = new ArrayList<>(settings.errors());
    problems.addAll(settings.warnings());
    problems.addAll(Agent.unknownLibraries(settings));
    if (!problems.isEmpty()) {
      // The file was named by an operand here, and only passed on as a property.
      throw Failure.of(
          problems.stream()
              .map(problem -> "error: " + problem.replace("sluice.config (system property): ", ""))
              .toList());
    }
  }

  private static String pair(Effective row) {
    return row.key() + "=" + row.value();
  }
}
