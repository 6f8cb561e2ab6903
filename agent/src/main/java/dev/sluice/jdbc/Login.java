package dev.sluice.jdbc;

import static java.util.regex.Pattern.CASE_INSENSITIVE;

import dev.sluice.support.Clock;
import java.sql.DriverManager;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one connect asks for.
 *
 * @param timeoutNanos the shortest connect or login timeout that the application has set, or {@link
 *     #NO_TIMEOUT}. A driver's own default does not count.
 */
record Login(Account account, long timeoutNanos) {
  static final long NO_TIMEOUT = Long.MAX_VALUE;
  static final String USER = "user";
  static final String LOGIN_TIMEOUT = "logintimeout";
  static final String CONNECT_TIMEOUT = "connecttimeout";

  private static final String ORACLE_LOGIN_TIMEOUT = "oracle.jdbc.logintimeout";

  /** The options that are read here, after any of the marks that drivers put before one. */
  private static final Pattern OPTION =
      Pattern.compile(
          "[?&;,(:] *+(user(?:name)?|[\\w.]{0,40}timeout) *+=([^&;,)]*+)", CASE_INSENSITIVE);

  private static final Pattern USER_BEFORE_HOST =
      Pattern.compile("[^/]*+//([^:/?;@]*+)[^/?;@]*+@|jdbc:oracle:\\w++:([^/@]++)/");
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,10}+(?:\\.\\d{1,9}+)?) *+(ms|sec|min)?", CASE_INSENSITIVE);

  /** A user of a database. The user is a secret, and only tells accounts apart. */
  record Account(String database, String user) {
    @Override
    public String toString() {
      return database;
    }
  }

  /** The driver is null if it is not one that Sluice knows by name. */
  static Login of(@Nullable Driver driver, String url, Map<?, ?> properties) {
    String database = DatabaseName.of(url, driver == null ? 0 : driver.defaultPort(), properties);
    Map<String, String> options = new HashMap<>();
    boolean urlWins = driver == Driver.POSTGRESQL;
    if (urlWins) {
      read(properties, options);
    }
    for (Matcher option = OPTION.matcher(url); option.find(); ) {
      put(options, option.group(1), option.group(2));
    }
    if (!urlWins) {
      read(properties, options);
    }
    return new Login(new Account(database, user(url, options)), timeout(driver, options));
  }

  String database() {
    return account.database;
  }

  private static void read(Map<?, ?> properties, Map<String, String> options) {
    if (properties instanceof Properties withDefaults) {
      withDefaults
          .stringPropertyNames()
          .forEach(key -> put(options, key, withDefaults.getProperty(key)));
    }
    properties.forEach((key, value) -> put(options, key, value));
  }

  private static void put(
      Map<String, String> options, @Nullable Object key, @Nullable Object value) {
    if (key instanceof String name && (value instanceof String || value instanceof Number)) {
      String lower = name.toLowerCase(Locale.ROOT);
      options.put(lower.equals("username") ? USER : lower, value.toString().trim());
    }
  }

  private static String user(String url, Map<String, String> options) {
    Matcher user = USER_BEFORE_HOST.matcher(url);
    return user.lookingAt()
        ? Objects.requireNonNullElse(user.group(1), user.group(2))
        : options.getOrDefault(USER, "");
  }

  private static long timeout(@Nullable Driver driver, Map<String, String> options) {
    boolean mySql = driver == Driver.MYSQL || driver == Driver.MARIADB;
    // A driver's own login timeout takes the place of DriverManager's, even where it is 0.
    String own =
        switch (driver == null ? "" : driver.id()) {
          case "mariadb" -> options.get(CONNECT_TIMEOUT);
          case "mysql" -> null;
          case "oracle" -> options.getOrDefault(ORACLE_LOGIN_TIMEOUT, options.get(LOGIN_TIMEOUT));
          default -> options.get(LOGIN_TIMEOUT);
        };
    long unit = mySql ? Clock.MILLISECOND : Clock.SECOND;
    long login =
        own != null
            ? nanos(own, unit)
            : nanos(String.valueOf(DriverManager.getLoginTimeout()), Clock.SECOND);
    // Other drivers differ in the unit of this option. Seconds never cut a wait too short.
    long connect = nanos(options.get(CONNECT_TIMEOUT), unit);
    if (driver == Driver.ORACLE) {
      connect =
          Math.min(
              nanos(options.get("connect_timeout"), Clock.SECOND),
              nanos(options.get("oracle.net.connect_timeout"), Clock.MILLISECOND));
    }
    return Math.min(login, connect);
  }

  /** Zero, and what the driver will refuse, are no timeout. */
  private static long nanos(@Nullable String text, long defaultUnit) {
    Matcher duration = DURATION.matcher(text == null ? "" : text);
    if (!duration.matches()) {
      return NO_TIMEOUT;
    }
    long unit =
        switch (String.valueOf(duration.group(2)).toLowerCase(Locale.ROOT)) {
          case "ms" -> Clock.MILLISECOND;
          case "sec" -> Clock.SECOND;
          case "min" -> 60 * Clock.SECOND;
          default -> defaultUnit;
        };
    long nanos = (long) (Double.parseDouble(duration.group(1)) * unit);
    return nanos > 0 ? nanos : NO_TIMEOUT;
  }
}
