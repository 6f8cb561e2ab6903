package dev.sluice.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginTest {
  @ParameterizedTest
  @CsvSource({
    "HTTPS, API.Example.com, -1, https://api.example.com:443",
    "http, shop, -1, http://shop:80",
    "http, ::1, 8080, http://[::1]:8080",
    "http, [::1], 8080, http://[::1]:8080",
    "http, app:secret@shop, 81, http://unknown:81",
    "http, , 81, http://unknown:81"
  })
  void everyClientNamesAnOriginAlike(String scheme, String host, int port, String name) {
    assertThat(Origin.of(scheme, host, port)).isEqualTo(name);
  }

  @Test
  void aHostWithAPasswordInItIsNotKept() {
    WeakReference<String> host = named(String.join("@", "app:secret", "shop"));
    System.gc();
    assertThat(host.get()).isNull();
  }

  private static WeakReference<String> named(String host) {
    Origin.of("http", host, 81);
    return new WeakReference<>(host);
  }
}
