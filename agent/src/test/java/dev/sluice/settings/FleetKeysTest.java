package dev.sluice.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FleetKeysTest {
  private static int fleetLimit(Settings settings) {
    return settings.policy(Kind.HTTP, "https://example.com:443").fleetLimit();
  }

  @ParameterizedTest
  @CsvSource({
    "redis://cache, false, cache, 6379, , , 0",
    "REDISS://my_cache.internal:6380/3, true, my_cache.internal, 6380, , , 3",
    "redis://:a+b%2Fc%40d@[::1]/, false, ::1, 6379, , a+b/c@d, 0",
    "redis://secret@cache, false, cache, 6379, , secret, 0",
    "redis://app:a:b@c@10.0.0.1:1, false, 10.0.0.1, 1, app, a:b@c, 0",
    "redis://app:pässe@cache, false, cache, 6379, app, pässe, 0",
  })
  void readsAUrl(
      String text, boolean tls, String host, int port, String user, String password, int database) {
    assertThat(Settings.of("fleet.url=" + text).fleetUrl())
        .isEqualTo(new RedisUrl(tls, host, port, user, password, database));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2:6379",
        "http://:hunter2@cache",
        "redis://:hunter2@",
        "redis://:hunter2@cache:0",
        "redis://:hunter2@cache:65536",
        "redis://:hunter2@cache/first",
        "redis://cache?password=hunter2",
        "redis://:hunter2/x@cache",
        "redis://:hunter2%@cache",
      })
  void refusesABadUrlWithoutRepeatingIt(String text) {
    assertThat(Settings.of("http.fleet-limit=5,fleet.url=" + text).errors())
        .singleElement()
        .asString()
        .contains("sluice.fleet.url", "expected redis://")
        .doesNotContain("hunter2");
  }

  @Test
  void neverShowsTheUrl() {
    Settings settings = Settings.of("fleet.url=redis://:hunter2@vault");
    assertThat(settings.effective() + " " + settings.fleetUrl()).doesNotContain("hunter2", "vault");
  }

  @Test
  void aLimitNeedsAUrl() {
    Settings alone = Settings.of("http.fleet-limit=5,jdbc.fleet-limit=off");
    assertThat(alone.errors())
        .containsExactly(
            "sluice.http.fleet-limit (agent argument): needs sluice.fleet.url, which is not set");
    assertThat(fleetLimit(alone)).isEqualTo(Policy.UNLIMITED);
    assertThat(fleetLimit(Settings.of("http.fleet-limit=5,fleet.url=redis://cache"))).isEqualTo(5);
  }

  @Test
  void aLimitThatArrivesWithItsUrlWaitsForTheRestart(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "# nothing\n");
    FileWatch watch = new FileWatch(Settings.of("config=" + file));
    Files.writeString(file, "sluice.fleet.url=redis://cache\nsluice.http.fleet-limit=5\n");
    watch.poll();
    FileWatch.Accepted accepted = (FileWatch.Accepted) watch.poll();
    assertThat(accepted.needRestart())
        .containsExactly("sluice.fleet.url", "sluice.http.fleet-limit");
    assertThat(fleetLimit(accepted.settings())).isEqualTo(Policy.UNLIMITED);
  }
}
