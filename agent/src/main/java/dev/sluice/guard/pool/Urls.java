package dev.sluice.guard.pool;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a data source connects to, by reading its properties. It can be of any class, so this
 * takes reflection. It never connects or throws.
 */
public final class Urls {
  private static final int DEEPEST_WRAPPER = 4;
  private static final String UNKNOWN_SCHEME = "jdbc:unknown://";

  private static final List<String> URL = List.of("getURL", "getUrl", "getJdbcUrl");
  private static final List<String> SERVER = List.of("getServerName");
  private static final List<String> PORT = List.of("getPortNumber", "getPort");
  private static final List<String> DATABASE = List.of("getDatabaseName");

  /** Spring's and c3p0's wrappers. */
  private static final List<String> WRAPPED = List.of("getTargetDataSource", "getNestedDataSource");

  private Urls() {}

  /** Takes a data source of any kind, or a URL. */
  public static @Nullable String of(@Nullable Object source) {
    Object layer = source;
    for (int depth = 0; layer != null && depth <= DEEPEST_WRAPPER; depth++) {
      String url = layer instanceof String given ? given : ownUrl(layer);
      if (url != null) {
        return url.isBlank() ? null : url;
      }
      layer = first(layer, WRAPPED);
    }
    return null;
  }

  private static @Nullable String ownUrl(Object source) {
    String url = first(source, URL) instanceof String own ? own : null;
    // SQL Server's data source gives a bare scheme when it was set up by properties.
    if (url != null && !url.endsWith("://")) {
      return url;
    }
    if (!(first(source, SERVER) instanceof String server)) {
      return url;
    }
    String port = first(source, PORT) instanceof Integer number && number > 0 ? ":" + number : "";
    String before = "jdbc:sqlserver://".equals(url) ? ";databaseName=" : "/";
    String database = first(source, DATABASE) instanceof String name ? before + name : "";
    return (url == null ? UNKNOWN_SCHEME : url) + server + port + database;
  }

  private static @Nullable Object first(Object source, List<String> getters) {
    for (String name : getters) {
      try {
        Method getter = source.getClass().getMethod(name);
        Object value = getter.trySetAccessible() ? getter.invoke(source) : null;
        if (value != null && !(value instanceof String text && text.isBlank())) {
          return value;
        }
      } catch (ReflectiveOperationException | RuntimeException | LinkageError missingOrUnset) {
        // Another name may do.
      }
    }
    return null;
  }
}
