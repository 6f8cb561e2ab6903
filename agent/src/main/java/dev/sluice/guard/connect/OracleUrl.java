package dev.sluice.guard.connect;

import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.DOTALL;
import static java.util.stream.Collectors.joining;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code :thin:user/password@} followed by an address, a connect descriptor or an alias. */
final class OracleUrl {
  /** With a second {@code @} outside quotes, there is no telling where the password ends. */
  private static final Pattern TARGET =
      Pattern.compile(":\\w{1,8}+:(?:\"[^\"]*+\"|[^@\"])*+@\\s*+([^@]*+)");

  /** With no credentials before the address, its options may hold an {@code @} of their own. */
  private static final Pattern WITH_OPTIONS =
      Pattern.compile("(:\\w{1,8}+:@[^@?]*+)(\\?.*+)", DOTALL);

  private static final Pattern ALIAS = Pattern.compile("([\\w.-]{1,200}+)(?:\\?.*+)?", DOTALL);

  /** Ends in {@code /service:server/instance}, or in {@code :sid}. */
  private static final Pattern EASY_CONNECT =
      Pattern.compile(
          "(?:tcps?:(?=//))?(?://)?((?:\\[[^\\]]*+]|[\\w.,-]|:\\d++(?!\\w))++)"
              + "(?:[/:]([\\w$.-]*+)(?::\\w++)?(?:/\\w++)?)?(?:\\?.*+)?",
          CASE_INSENSITIVE | DOTALL);

  private static final Pattern ADDRESS =
      Pattern.compile("\\(address=(?:\\([^()]*+\\))++", CASE_INSENSITIVE);
  private static final Pattern SERVICE =
      Pattern.compile("\\((?:service_name|sid)=([^()]*+)\\)", CASE_INSENSITIVE);

  private OracleUrl() {}

  static @Nullable String address(String rest, int defaultPort) {
    Matcher parts = WITH_OPTIONS.matcher(rest);
    boolean plain = parts.matches() && !Credentials.mayEndIn(parts.group(2), true);
    Matcher url = TARGET.matcher(plain ? parts.group(1) : rest);
    if (!url.matches()) {
      return null;
    }
    String target = url.group(1);
    if (target.startsWith("(")) {
      return descriptor(target.replaceAll("\"[^\"]*+\"|\\s++", ""), defaultPort);
    }
    Matcher alias = ALIAS.matcher(target);
    if (alias.matches()) {
      return ":" + alias.group(1);
    }
    Matcher easy = EASY_CONNECT.matcher(target);
    return easy.matches() ? address(easy.group(1), defaultPort, easy.group(2)) : null;
  }

  private static @Nullable String descriptor(String text, int defaultPort) {
    String hosts =
        ADDRESS.matcher(text).results().map(one -> one.group().substring(1)).collect(joining(","));
    Matcher service = SERVICE.matcher(text);
    return address(hosts, defaultPort, service.find() ? service.group(1) : null);
  }

  private static @Nullable String address(String list, int defaultPort, @Nullable String service) {
    String hosts = Hosts.of(list, defaultPort);
    return hosts == null ? null : DatabaseName.address(hosts, service == null ? "" : service);
  }
}
