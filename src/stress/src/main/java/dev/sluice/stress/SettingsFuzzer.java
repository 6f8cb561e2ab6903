package dev.sluice.stress;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Policy;
import dev.sluice.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Any text, from any of the four places, gives usable settings and clean messages. */
public final class SettingsFuzzer {
  private static final Path FILE = Path.of("fuzzed.properties");
  private static final String WEBHOOK = "https://me:" + Outputs.SECRET + "@example.com/";

  private SettingsFuzzer() {}

  public static void fuzzerTestOneInput(FuzzedDataProvider data) throws IOException {
    int place = data.consumeInt(0, 3);
    String text = Outputs.withoutSecret(new String(data.consumeRemainingAsBytes(), UTF_8));
    if (text.contains("onfig") || text.contains("ONFIG")) {
      return; // It would have some other file of this machine read.
    }
    String[] pair = (text + "=").split("=", -1);
    String input = text + ",alerts.webhook=" + WEBHOOK + pair[1];
    Properties system = new Properties();
    Map<String, String> environment = Map.of();
    switch (place) {
      case 0 -> {
        Files.writeString(FILE, text + "\n\nsluice.alerts.webhook=" + WEBHOOK + pair[1]);
        input = "config=" + FILE;
      }
      case 1 -> system.setProperty("sluice." + pair[0], pair[1]);
      case 2 -> environment = Map.of("SLUICE_" + pair[0], pair[1]);
      default -> {}
    }
    check(text, Settings.read(place == 0 || place == 3 ? input : null, system, environment));
  }

  private static void check(String input, Settings settings) {
    Outputs.check(input, settings.errors() + " " + settings.warnings() + settings.effective());
    for (String name : List.of("pool:a", "https://example.com:443", "jdbc:h2://[::1]:1/a")) {
      Policy policy = settings.policy(name.startsWith("http") ? Kind.HTTP : Kind.JDBC, name);
      if (policy.limit() == 0
          || policy.limit() < Policy.AUTO
          || policy.maxWaitNanos() < Policy.AUTO
          || policy.warnAfterNanos() <= 0) {
        throw new AssertionError("<" + input + "> gave " + policy);
      }
    }
  }
}
