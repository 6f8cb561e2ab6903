package dev.sluice.guard.connect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the hosts and ports out of a URL's host part. Besides {@code host:port}, an entry can be
 * {@code user:password@host}, {@code (host=h,password=p)} or {@code address=(host=h)(port=1)}.
 */
final class Hosts {
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]{1,253}+|\\[[0-9A-Fa-f:.]{2,45}+])(?::(\\d{1,5}+))?");
  private static final Pattern KEYED =
      Pattern.compile(
          "(?<=^|[,@\\[]) *+(address *+= *+)?((?:\\([^()]*+\\) *+)++)(?=$|[,\\]])",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern WITH_CREDENTIALS = Pattern.compile("[^:=()]++:.*@.*");

  /** Text that could as well be a host followed by options, as in {@code h:1,key=a@b}, is none. */
  private static final Pattern CREDENTIALS =
      Pattern.compile("[^:=()]*+(?::(?!.*[,&:]\\w+=).*+)?", Pattern.DOTALL);

  private static final Pattern PAST_THE_HOSTS = Pattern.compile("[/?;]");
  private static final String UNREADABLE = "?";

  private Hosts() {}

  /** Such as {@code a:1,b:2}; null unless the whole of the text could be read. */
  static @Nullable String of(String authority, int defaultPort) {
    String plain = KEYED.matcher(authority).replaceAll(Hosts::plain);
    if (PAST_THE_HOSTS.matcher(plain).find()) {
      return null; // Brackets that are no entry's may be a password's, and have hidden the end.
    }
    List<String> entries = withoutCredentials(plain);
    List<String> hosts = new ArrayList<>();
    for (String entry : entries) {
      String host = one(entry.trim(), defaultPort);
      if (host == null) {
        return null;
      }
      hosts.add(host);
    }
    return hosts.isEmpty() ? null : String.join(",", hosts);
  }

  /** One host, with or without a port. */
  static @Nullable String one(String text, int defaultPort) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      return null;
    }
    String port = host.group(2) != null ? host.group(2) : String.valueOf(defaultPort);
    return host.group(1).toLowerCase(Locale.ROOT) + (port.equals("0") ? "" : ":" + port);
  }

  /** Writes a host that was given apart from its port as a URL would. */
  static String join(String host, @Nullable String port) {
    boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
    return (bareIpv6 ? "[" + host + "]" : host) + (port == null ? "" : ":" + port);
  }

  private static String plain(MatchResult keyed) {
    Map<String, String> values = new HashMap<>();
    for (String pair : keyed.group(2).split(keyed.group(1) == null ? "[(),]" : "[()]", -1)) {
      String[] sides = pair.split("=", 2);
      if (sides.length == 2
          && values.put(sides[0].trim().toLowerCase(Locale.ROOT), sides[1].trim()) != null) {
        return UNREADABLE;
      }
    }
    String host = join(values.getOrDefault("host", UNREADABLE), values.get("port"));
    return HOST.matcher(host).matches() ? host : UNREADABLE;
  }

  private static List<String> withoutCredentials(String authority) {
    List<String> entries = Arrays.asList(authority.split(",", -1));
    int at = authority.lastIndexOf('@');
    if (at < 0) {
      return split(authority);
    }
    // Only the same user again shows that a comma starts an entry, as against app:p@ss,wo:rd@db.
    String user = authority.substring(0, authority.indexOf(':') + 1);
    if (entries.stream()
        .allMatch(entry -> entry.startsWith(user) && WITH_CREDENTIALS.matcher(entry).matches())) {
      return entries.stream().map(entry -> entry.substring(entry.lastIndexOf('@') + 1)).toList();
    }
    // A comma may be part of a password, so only what follows the last one is surely a host.
    return CREDENTIALS.matcher(authority.substring(0, at)).matches()
        ? split(authority.substring(at + 1))
        : List.of();
  }

  /** Connector/J lets a list in brackets share its credentials. */
  private static List<String> split(String list) {
    boolean bracketed = list.startsWith("[") && list.endsWith("]") && !list.contains("],[");
    return Arrays.asList(
        (bracketed && !HOST.matcher(list).matches() ? list.substring(1, list.length() - 1) : list)
            .split(",", -1));
  }
}
