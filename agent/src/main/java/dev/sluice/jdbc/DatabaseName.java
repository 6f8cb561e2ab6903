package dev.sluice.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names a database by the scheme, hosts, ports and database of its URL.
 *
 * <p>A URL can hold a password almost anywhere, so nothing is ever cut out of one. Each piece is
 * taken only if it has the expected shape, and otherwise the name is the scheme alone.
 */
final class DatabaseName {
  private static final int LONGEST_URL = 4096;
  private static final Pattern SCHEME = Pattern.compile("jdbc:[a-z0-9+_-]{1,32}+");
  private static final Pattern NETWORKED =
      Pattern.compile(
          "((?::[a-z-]{1,32}+)?)://([^/?;]*+)(?:/([^?;]*+))?([?;].*+)?", Pattern.DOTALL);
  private static final Pattern EMBEDDED =
      Pattern.compile(
          ":((?:mem:|file:)?+(?:[A-Za-z]:)?+[\\w./~\\\\ -]{1,200}+)(?:[?;].*+)?", Pattern.DOTALL);
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]{1,253}+|\\[[0-9A-Fa-f:.]{2,45}+])(?::(\\d{1,5}+))?");
  private static final Pattern DATABASE = Pattern.compile("(?:mem:|file:)?+[\\w$./~-]{0,200}+");

  private DatabaseName() {}

  /** With a default port of 0, a host that has no port is shown without one. */
  static String of(String url, int defaultPort) {
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      return "jdbc:unknown";
    }
    String rest = url.length() > LONGEST_URL ? "" : url.substring(scheme.end());
    Matcher embedded = EMBEDDED.matcher(rest);
    Matcher networked = NETWORKED.matcher(rest);
    String address = null;
    if (networked.matches()) {
      address = address(networked, defaultPort);
    } else if (!rest.startsWith("://") && embedded.matches()) {
      address = ":" + embedded.group(1);
    }
    return address == null ? scheme.group() : scheme.group() + address;
  }

  private static @Nullable String address(Matcher url, int defaultPort) {
    String database = url.group(3) == null ? "" : url.group(3);
    String options = url.group(4) == null ? "" : url.group(4);
    // In "//app:123?x@host" what looks like a port is the start of a password.
    int at = options.indexOf('@');
    boolean cutThroughPassword = at >= 0 && options.lastIndexOf('=', at) < 0;
    if (cutThroughPassword || !DATABASE.matcher(database).matches()) {
      return null;
    }
    List<String> hosts = new ArrayList<>();
    for (String text : url.group(2).split(",", -1)) {
      Matcher host = HOST.matcher(text);
      if (!host.matches()) {
        return null;
      }
      String port = host.group(2) != null ? host.group(2) : String.valueOf(defaultPort);
      hosts.add(host.group(1).toLowerCase(Locale.ROOT) + (port.equals("0") ? "" : ":" + port));
    }
    return url.group(1)
        + "://"
        + String.join(",", hosts)
        + (database.isEmpty() ? "" : "/" + database);
  }
}
