package dev.sluice.guard.connect;

import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.DOTALL;

import java.util.regex.Pattern;

/**
 * Tells whether the start of a URL could be a user and password. An unescaped password can imitate
 * a port, a database and options, as in {@code //app:7777/SEC?RET=x@db}. Only the {@code @} that
 * ends it gives it away, and an option's value may hold one of those too.
 */
final class Credentials {
  /** A URL that signs in through its options does not also do so before its host. */
  private static final Pattern SIGNS_IN =
      Pattern.compile(
          "[?&;,:/] *+(?:user(?:name)?|uid|pwd|[a-z.]{0,32}password\\d?) *+=", CASE_INSENSITIVE);

  private static final Pattern IN_AN_OPTION = Pattern.compile("[^?;]*+[^=]*+=.*+", DOTALL);
  private static final Pattern IPV6 = Pattern.compile("(?<=^|,)\\[[0-9A-Fa-f:.]++]");

  /** Oracle's form, {@code user/password}, which other drivers have copied. */
  private static final Pattern USER_AND_SLASH = Pattern.compile("[\\w$-]++/");

  private Credentials() {}

  /** Whether what was read as a URL's hosts could be the start of credentials that end in rest. */
  static boolean mayRunOn(String hosts, String rest) {
    if (hosts.contains("(") && rest.contains(")")) {
      return true; // The password in (host=h,password=p) may have a bracket of its own.
    }
    if (hosts.contains("@")) {
      return rest.contains("@");
    }
    return mayEndIn(rest, IPV6.matcher(hosts).replaceAll("").contains(":"));
  }

  /** As {@link #mayRunOn}, for what was read as the name or path of an embedded database. */
  static boolean mayRunOnFromPath(String path, String rest) {
    return mayEndIn(rest, USER_AND_SLASH.matcher(path).lookingAt());
  }

  /**
   * @param begun whether the text before {@code rest} reads as a user and part of a password
   */
  static boolean mayEndIn(String rest, boolean begun) {
    int at = rest.indexOf('@');
    if (at < 0) {
      return false;
    }
    String before = rest.substring(0, at);
    return !SIGNS_IN.matcher(before).find() && (begun || !IN_AN_OPTION.matcher(before).matches());
  }
}
