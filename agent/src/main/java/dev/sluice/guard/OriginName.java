package dev.sluice.guard;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names an HTTP resource by scheme, host and port, and by nothing else. */
public final class OriginName {
  private static final int LONGEST_HOST = 255;
  private static final int HIGHEST_PORT = 65_535;
  private static final String UNKNOWN = "unknown";

  /** A name, or an IPv6 address, which has two colons together or at least six in all. */
  private static final Pattern HOST =
      Pattern.compile(
          "[\\p{L}\\p{M}\\p{N}._~-]++"
              + "|(?=.*::|(?:[^:]*+:){6})\\[?[0-9A-Fa-f:.]++(?:%[\\w.-]++)?]?");

  private record Known(String scheme, String host, int port, String name) {}

  /** Most calls go where one has just been. Racy on purpose: each entry is checked before use. */
  private static final @Nullable Known[] RECENT = new Known[64];

  private OriginName() {}

  /**
   * A negative port stands for the scheme's own. An IPv6 host may come with or without brackets.
   *
   * <p>A lenient URL parser can leave parts of a user and password in what it calls the host and
   * the port. So if either is not what it should be, neither is shown.
   */
  public static String of(String scheme, @Nullable String host, int port) {
    if (host == null || host.length() > LONGEST_HOST) {
      return name(scheme, UNKNOWN, -1);
    }
    int index = (host.hashCode() + port) & (RECENT.length - 1);
    Known known = RECENT[index];
    if (known == null
        || known.port != port
        || !known.host.equals(host)
        || !known.scheme.equals(scheme)) {
      if (port > HIGHEST_PORT || !HOST.matcher(host).matches()) {
        return name(scheme, UNKNOWN, -1);
      }
      known = new Known(scheme, host, port, name(scheme, host, port));
      RECENT[index] = known;
    }
    return known.name;
  }

  private static String name(String scheme, String host, int port) {
    String protocol = scheme.toLowerCase(Locale.ROOT);
    int shownPort = port >= 0 ? port : protocol.equals("https") ? 443 : 80;
    String name = host.toLowerCase(Locale.ROOT);
    boolean bareIpv6 = name.indexOf(':') >= 0 && !name.startsWith("[");
    return protocol + "://" + (bareIpv6 ? "[" + name + "]" : name) + ":" + shownPort;
  }
}
