package dev.sluice.http;

import dev.sluice.support.Text;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Names an HTTP resource by scheme, host and port, and by nothing else. */
public final class Origin {
  private static final int LONGEST_HOST = 255;

  private Origin() {}

  /**
   * A negative port stands for the scheme's own. An IPv6 host may come with or without brackets.
   */
  public static String of(String scheme, @Nullable String host, int port) {
    String protocol = scheme.toLowerCase(Locale.ROOT);
    int shownPort = port >= 0 ? port : protocol.equals("https") ? 443 : 80;
    // A lenient URL parser can leave a user and password in what it calls the host.
    boolean plain = host != null && host.length() <= LONGEST_HOST && host.indexOf('@') < 0;
    String name = host != null && plain ? Text.oneLine(host.toLowerCase(Locale.ROOT)) : "unknown";
    boolean bareIpv6 = name.indexOf(':') >= 0 && !name.startsWith("[");
    return protocol + "://" + (bareIpv6 ? "[" + name + "]" : name) + ":" + shownPort;
  }
}
