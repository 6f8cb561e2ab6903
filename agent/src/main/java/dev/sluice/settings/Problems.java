package dev.sluice.settings;

import dev.sluice.support.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects messages, each once and on one line. */
final class Problems {
  private final Set<String> errors = new LinkedHashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  static String about(String key, String source, String problem) {
    return key + " (" + source + "): " + problem;
  }

  void error(String message) {
    errors.add(Text.oneLine(message));
  }

  void warning(String message) {
    warnings.add(Text.oneLine(message));
  }

  List<String> errors() {
    return List.copyOf(errors);
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }
}
