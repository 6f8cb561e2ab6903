package dev.sluice.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a Redis or Valkey server is, and how to sign in. All of it is secret. */
public record RedisUrl(
    boolean tls,
    String host,
    int port,
    @Nullable String user,
    @Nullable String password,
    int database) {

  private static final int DEFAULT_PORT = 6379;
  private static final int HIGHEST_PORT = 65_535;

  /** Not {@link URI#getHost}, which refuses the underscores of container names. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)redis(?<tls>s)?://(?:(?:(?<user>[^:/?#]*):)?(?<password>[^/?#]*)@)?"
              + "(?:(?<name>[\\w.-]+)|\\[(?<address>[\\da-f:.]+)])"
              + "(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,9})?)?");

  static RedisUrl parse(String text) throws BadValue {
    Matcher parts;
    try {
      parts = FORM.matcher(new URI(text).toASCIIString());
    } catch (URISyntaxException e) {
      throw Syntax.REDIS_URL.refusal("it is malformed, or a character must be percent-encoded");
    }
    if (!parts.matches()) {
      throw Syntax.REDIS_URL.refusal();
    }
    int port = number(parts.group("port"), DEFAULT_PORT);
    String user = decode(parts.group("user"));
    String password = decode(parts.group("password"));
    if (port == 0 || port > HIGHEST_PORT) {
      throw Syntax.REDIS_URL.refusal("the port is not from 1 to " + HIGHEST_PORT);
    }
    return new RedisUrl(
        parts.group("tls") != null,
        parts.group(parts.group("name") != null ? "name" : "address"),
        port,
        user,
        user != null && password == null ? "" : password,
        number(parts.group("database"), 0));
  }

  @Override
  public String toString() {
    return "(hidden)";
  }

  private static int number(@Nullable String digits, int otherwise) {
    return digits == null ? otherwise : Integer.parseInt(digits);
  }

  private static @Nullable String decode(@Nullable String part) {
    return part == null || part.isEmpty()
        ? null
        : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }
}
