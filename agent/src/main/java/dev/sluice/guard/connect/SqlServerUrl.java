package dev.sluice.guard.connect;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code ://host\instance:port;key=value;key={val;ue}}. */
final class SqlServerUrl {
  private static final Pattern SERVER =
      Pattern.compile("://([\\w.-]*+)(?:\\\\([\\w$#]++))?(?::(\\d++))?");
  private static final Pattern PROPERTY =
      Pattern.compile(
          "\\s*+;\\s*+(?:([^=;]++)=\\s*+(?:\\{((?:[^}]|}})*+)}\\s*+|((?!\\{)[^;]*+)))?");
  private static final Pattern INSTANCE = Pattern.compile("[\\w$#]{1,64}+");
  private static final Map<String, String> SYNONYMS =
      Map.of("servername", "server", "portnumber", "port", "databasename", "database");

  private SqlServerUrl() {}

  /** As in the driver, the URL's properties beat its host part, and those given beat both. */
  static @Nullable String address(String rest, int defaultPort, Map<?, ?> given) {
    Matcher server = SERVER.matcher(rest);
    if (!server.lookingAt()
        || Credentials.mayRunOn(
            rest.substring("://".length(), server.end()), rest.substring(server.end()))) {
      return null;
    }
    Map<String, String> values = new HashMap<>();
    put(values, "server", server.group(1));
    put(values, "instancename", server.group(2));
    put(values, "port", server.group(3));
    Matcher property = PROPERTY.matcher(rest);
    for (int at = server.end(); at < rest.length(); at = property.end()) {
      if (!property.region(at, rest.length()).lookingAt()) {
        return null;
      }
      String braced = property.group(2);
      put(values, property.group(1), braced != null ? braced : property.group(3));
    }
    given.forEach((key, value) -> put(values, key, value));
    return address(values, defaultPort);
  }

  private static @Nullable String address(Map<String, String> values, int defaultPort) {
    String[] server = values.getOrDefault("server", "localhost").split("\\\\", 2);
    String instance = values.getOrDefault("instancename", server.length > 1 ? server[1] : "");
    String port = values.get("port");
    // A port takes precedence over an instance, whose own port is looked up when connecting.
    boolean byInstance = port == null && INSTANCE.matcher(instance).matches();
    String host = Hosts.one(Hosts.join(server[0], port), byInstance ? 0 : defaultPort);
    return host == null
        ? null
        : DatabaseName.address(
            byInstance ? host + "\\" + instance.toLowerCase(Locale.ROOT) : host,
            values.getOrDefault("database", ""));
  }

  private static void put(
      Map<String, String> values, @Nullable Object key, @Nullable Object value) {
    if (key instanceof String written && value instanceof String text && !text.isBlank()) {
      String name = written.trim().toLowerCase(Locale.ROOT);
      values.put(SYNONYMS.getOrDefault(name, name), text.trim());
    }
  }
}
