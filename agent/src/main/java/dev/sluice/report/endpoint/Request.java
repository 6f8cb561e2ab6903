package dev.sluice.report.endpoint;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a request that the endpoint uses.
 *
 * @param path without the query
 * @param host the {@code Host} header, which only HTTP/1.0 may leave out
 */
record Request(String method, String path, @Nullable String host) {
  private static final Pattern FIRST_LINE =
      Pattern.compile("([A-Z-]++) (/[^?\\s]*+)\\S*+ HTTP/1\\.([01])");
  private static final String HOST = "host:";

  /** Reads a request's head. Returns null if it is malformed. */
  static @Nullable Request parse(String head) {
    List<String> lines = head.strip().lines().toList();
    Matcher first = FIRST_LINE.matcher(lines.isEmpty() ? "" : lines.get(0));
    if (!first.matches()) {
      return null;
    }
    List<String> hosts =
        lines.stream()
            .filter(line -> line.regionMatches(true, 0, HOST, 0, HOST.length()))
            .map(line -> line.substring(HOST.length()).strip())
            .toList();
    if (hosts.size() > 1 || (hosts.isEmpty() && first.group(3).equals("1"))) {
      return null;
    }
    return new Request(first.group(1), first.group(2), hosts.isEmpty() ? null : hosts.get(0));
  }
}
