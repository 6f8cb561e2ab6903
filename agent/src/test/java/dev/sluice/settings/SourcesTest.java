package dev.sluice.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {
  private static final String API = "https://api.example.com:443";

  @TempDir Path directory;
  private final Properties system = new Properties();

  private String file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(directory, "", ""), text).toString();
  }

  @Test
  void argumentsBeatPropertiesBeatEnvironmentBeatsFile() throws IOException {
    String file =
        file(
            "sluice.http.limit=4\nsluice.http.queue=4\nsluice.http.reserve=4\nsluice.http.max-wait=4ms");
    system.setProperty("sluice.http.limit", "2");
    system.setProperty("sluice.http.queue", "2");
    Map<String, String> environment =
        Map.of("SLUICE_HTTP_QUEUE", "3", "SLUICE_HTTP_RESERVE", "3", "SLUICE_CONFIG", file);

    Settings settings = Settings.read("http.limit=1", system, environment);

    assertThat(settings.warnings()).isEmpty();
    assertThat(settings.policy(Kind.HTTP, API))
        .extracting(Policy::limit, Policy::queue, Policy::reserve, Policy::maxWaitNanos)
        .containsExactly(1, 2, 3, 4_000_000L);
    assertThat(settings.source("sluice.http.limit")).isEqualTo("agent argument");
    assertThat(settings.source("sluice.http.queue")).isEqualTo("system property");
    assertThat(settings.source("sluice.http.reserve"))
        .isEqualTo("environment variable SLUICE_HTTP_RESERVE");
    assertThat(settings.source("sluice.http.max-wait")).isEqualTo(file);
  }

  @Test
  void onlyTheHighestNamedFileIsRead() throws IOException {
    system.setProperty("sluice.config", file("sluice.mode=off"));

    Settings settings = Settings.read("", system, Map.of("SLUICE_CONFIG", "missing"));

    assertThat(settings.errors()).isEmpty();
    assertThat(settings.mode()).isEqualTo(Mode.OFF);
  }

  @Test
  void badAndEmptyValuesLetALowerSourceThrough() {
    system.setProperty("sluice.http.limit", "many");

    Settings settings = Settings.read("http.limit= ", system, Map.of("SLUICE_HTTP_LIMIT", "7"));

    assertThat(settings.policy(Kind.HTTP, API).limit()).isEqualTo(7);
    assertThat(settings.errors()).singleElement().asString().contains("(system property)");
  }

  @Test
  void anErrorInTheEnvironmentNamesKeyAndVariable() {
    assertThat(Settings.read("", system, Map.of("SLUICE_JDBC_MAX_WAIT", "soon")).errors())
        .singleElement()
        .asString()
        .startsWith("sluice.jdbc.max-wait (environment variable SLUICE_JDBC_MAX_WAIT): expected");
  }

  @Test
  void argumentsMayHoldListsPrefixesAndSpareCommas() {
    Settings settings = Settings.of(",libraries.disabled=OkHttp, c3p0,, sluice.mode = off,");

    assertThat(settings.errors()).isEmpty();
    assertThat(settings.disabledLibraries()).containsExactly("c3p0", "okhttp");
    assertThat(settings.mode()).isEqualTo(Mode.OFF);
  }

  @Test
  void aBareFileNameIsNoArgument() {
    assertThat(Settings.of("my.properties").errors())
        .singleElement()
        .asString()
        .contains("config=");
  }

  @ParameterizedTest
  @ValueSource(strings = {"my-api", "my.api", "my_api", "My-Api"})
  void aVariableOverridesARuleHoweverItIsPunctuated(String rule) throws IOException {
    String prefix = "sluice.rule." + rule;
    String file = file(prefix + ".match=" + API + "\n" + prefix + ".limit=1");

    Settings settings =
        Settings.read("config=" + file, system, Map.of("SLUICE_RULE_MY_API_LIMIT", "9"));

    assertThat(settings.warnings()).isEmpty();
    assertThat(settings.policy(Kind.HTTP, API).limit()).isEqualTo(9);
    assertThat(settings.policy(Kind.HTTP, API).key("limit")).isEqualTo(prefix + ".limit");
  }

  @Test
  void aRuleCanLiveInTheEnvironmentAlone() {
    Map<String, String> environment =
        Map.of("SLUICE_RULE_MY_API_MATCH", API, "SLUICE_RULE_MY_API_LEAK_WARN_AFTER", "1ms");

    Policy policy = Settings.read("", system, environment).policy(Kind.HTTP, API);

    assertThat(policy.warnAfterNanos()).isEqualTo(1_000_000);
    assertThat(policy.key("queue")).isEqualTo("sluice.rule.my-api.queue");
  }

  @ParameterizedTest
  @CsvSource({
    "http.limt, sluice.http.limit",
    "jdbc.maxWait, sluice.jdbc.max-wait",
    "HTTP.LIMIT, sluice.http.limit",
    "rule.payments.limt, sluice.rule.payments.limit",
    "rules.payments.limit, sluice.rule.payments.limit",
    "rule.my.api.mach, sluice.rule.my.api.match",
    "rule.a.leak.warnafter, sluice.rule.a.leak.warn-after"
  })
  void anUnknownKeyWarnsWithTheNearest(String key, String nearest) {
    Settings settings = Settings.of("rule.b.match=" + API + "," + key + "=1");

    assertThat(settings.errors()).isEmpty();
    assertThat(settings.warnings())
        .singleElement()
        .asString()
        .startsWith("sluice." + key + " (agent argument)")
        .endsWith(" " + nearest);
  }

  @Test
  void anUnknownVariableWarnsInItsOwnForm() {
    Map<String, String> environment = Map.of("SLUICE_HTTP_MAXWAIT", "1s", "PATH", "/bin");

    assertThat(Settings.read("", system, environment).warnings())
        .singleElement()
        .asString()
        .startsWith("SLUICE_HTTP_MAXWAIT")
        .endsWith("SLUICE_HTTP_MAX_WAIT");
  }

  @Test
  void unknownKeysAreListedUpToABound() {
    for (int i = 0; i < 1000; i++) {
      system.setProperty("sluice.unknown" + i, "1");
    }

    assertThat(Settings.read("", system, Map.of()).warnings())
        .hasSize(SettingsReader.MOST_UNKNOWN_KEYS + 1);
  }

  @Test
  void aRepeatedKeyWarnsAndTheLastCounts() {
    Settings settings = Settings.of("http.limit=1,http.limit=2");

    assertThat(settings.policy(Kind.HTTP, API).limit()).isEqualTo(2);
    assertThat(settings.warnings()).singleElement().asString().contains("more than once");
  }
}
