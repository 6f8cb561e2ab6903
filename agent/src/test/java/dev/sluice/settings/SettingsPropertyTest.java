package dev.sluice.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsPropertyTest {
  private static final String SECRET = "hunter2";
  private static final List<String> PREFIXES =
      List.of("", "http.", "jdbc.", "rule.a.", "rule.my-api.", "rule.", "rule..", "\u001b[2J", "_");
  private static final List<String> FRAGMENTS =
      List.of(
          "",
          "0",
          "7",
          "-",
          ".",
          "9999999999",
          "s",
          "d",
          "PT",
          "auto",
          "off",
          "*",
          ":",
          "/",
          "://",
          "pool:",
          "jdbc:",
          "https://",
          "[",
          "]",
          ",",
          "=",
          " ",
          "\n",
          "\0",
          "\\",
          "\\u",
          "\u202e",
          "\u2028",
          "İ",
          "é");
  private static final List<String> SECRETS =
      List.of(
          SECRET,
          "https://me:" + SECRET + "@example.com",
          "https://example.com/" + SECRET,
          "https://example.com/?a=1," + SECRET + "=2",
          "redis://me:a," + SECRET + "=b@example.com",
          "jdbc:postgresql://db/shop?password=" + SECRET);

  private final Random random = new Random(2);
  @TempDir Path directory;

  @Test
  void anyInputGivesUsableSettingsAndCleanMessages() throws IOException {
    Path file = directory.resolve("file");
    for (int round = 0; round < 1500; round++) {
      StringBuilder arguments = new StringBuilder("config=" + file);
      StringBuilder lines = new StringBuilder();
      Properties system = new Properties();
      Map<String, String> environment = new HashMap<>();
      for (int i = 0; i < 6; i++) {
        String key = pick(PREFIXES) + pick(List.of(Key.values())).label;
        key += random.nextInt(8) == 0 ? noise() : "";
        // The file's path is the one value that is shown.
        boolean secret = random.nextInt(3) == 0 && !key.startsWith("config");
        String value = secret ? pick(SECRETS) : noise();
        switch (random.nextInt(4)) {
          case 0 -> arguments.append(',').append(key).append('=').append(value);
          case 1 -> system.setProperty("sluice." + key, value);
          case 2 -> environment.put(KeyNames.variable("sluice." + key), value);
          default -> lines.append("sluice.").append(key).append('=').append(value).append("\n\n");
        }
      }
      Files.writeString(file, lines + (random.nextBoolean() ? pick(SECRETS) : ""));

      check(Settings.read(arguments.toString(), system, environment));
    }
  }

  @Test
  void aUrlGivenAsTheFileIsNotShown() {
    assertThat(Settings.of("config=https://me:" + SECRET + "@example.com/file").errors())
        .singleElement()
        .asString()
        .contains("URL")
        .doesNotContain(SECRET);
  }

  private void check(Settings settings) {
    List<String> output = new ArrayList<>(settings.errors());
    output.addAll(settings.warnings());
    for (String name : List.of("pool:a", "https://example.com:443", "jdbc:h2:mem:a", noise())) {
      Policy policy = settings.policy(pick(List.of(Kind.values())), name);
      assertThat(policy.limit()).isNotZero().isGreaterThanOrEqualTo(Policy.AUTO);
      assertThat(policy.maxWaitNanos()).isGreaterThanOrEqualTo(Policy.AUTO);
      assertThat(policy.warnAfterNanos()).isPositive();
      output.add(policy.toString());
    }
    assertThat(String.join(" ", output))
        .doesNotContainIgnoringCase(SECRET)
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
  }

  private String noise() {
    return pick(FRAGMENTS) + pick(FRAGMENTS) + (random.nextBoolean() ? pick(FRAGMENTS) : "");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
