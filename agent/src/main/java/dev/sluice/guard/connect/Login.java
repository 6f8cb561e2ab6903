package dev.sluice.guard.connect;

import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one connect asks for.
 *
 * @param timeoutNanos the shortest connect or login timeout that the application has set, or {@link
 *     Options#NO_TIMEOUT}. A driver's own default does not count.
 */
record Login(Account account, long timeoutNanos) {
  private static final Pattern USER_BEFORE_HOST =
      Pattern.compile("[^/]*+//([^:/?;@]*+)[^/?;@]*+@|jdbc:oracle:\\w++:([^/@]++)/");

  /** A user of a database. The user is a secret, and only tells accounts apart. */
  record Account(String database, String user) {
    @Override
    public String toString() {
      return database;
    }
  }

  static Login of(DriverTraits traits, String url, Map<?, ?> properties) {
    int port = traits.scheme() == null ? 0 : DatabaseName.defaultPort(url);
    Options options = new Options(url, properties, traits.prefersUrl());
    Matcher inUrl = USER_BEFORE_HOST.matcher(url);
    String user =
        inUrl.lookingAt()
            ? Objects.requireNonNullElse(inUrl.group(1), inUrl.group(2))
            : options.user();
    return new Login(
        new Account(DatabaseName.of(url, port, properties), user), traits.timeoutNanos(options));
  }

  String database() {
    return account.database;
  }
}
