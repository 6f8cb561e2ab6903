package dev.sluice.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Reads the properties file. */
final class SettingsFile {
  static final int MOST_BYTES = 256 * 1024;

  private SettingsFile() {}

  static String text(String path) throws BadValue {
    File file = new File(path);
    // Opening a pipe could block the start for good.
    if (!file.isFile()) {
      throw refusal(file, file.exists() ? "is not a regular file" : "does not exist");
    }
    try (InputStream in = new FileInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw refusal(file, "is larger than " + MOST_BYTES / 1024 + " KiB");
      }
      String text = new String(bytes, UTF_8);
      if (text.indexOf('\0') >= 0) {
        throw refusal(file, "holds NUL bytes, as UTF-16 does; save it as UTF-8");
      }
      return text.replace("\uFEFF", "");
    } catch (IOException e) {
      throw refusal(file, "cannot be read; check its permissions");
    }
  }

  /** Returns the assignments in a file's text, in the order of its lines. */
  static List<Assignment> parse(String path, String text) throws BadValue {
    try {
      Lines lines = new Lines(path);
      lines.load(new StringReader(text));
      return lines.assignments;
    } catch (IOException | IllegalArgumentException e) {
      throw refusal(new File(path), "has a malformed \\u escape; write a backslash as \\\\");
    }
  }

  private static BadValue refusal(File file, String problem) {
    return new BadValue(file.getAbsolutePath() + " " + problem);
  }

  /** Keeps the order and the repeats that a plain {@code Properties} would lose. */
  @SuppressWarnings("serial")
  private static final class Lines extends Properties {
    private final List<Assignment> assignments = new ArrayList<>();
    private final String path;

    Lines(String path) {
      this.path = path;
    }

    @Override
    public synchronized @Nullable Object put(Object key, Object value) {
      String name = Spelling.trim((String) key);
      if (!name.isEmpty()) {
        assignments.add(new Assignment(name, (String) value, path, !name.startsWith(Key.PREFIX)));
      }
      return null;
    }
  }
}
