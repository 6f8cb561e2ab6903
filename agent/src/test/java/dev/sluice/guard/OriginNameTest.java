package dev.sluice.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginNameTest {
  @ParameterizedTest
  @CsvSource({
    "HTTPS, API.Example.com, -1, https://api.example.com:443",
    "http, shop, -1, http://shop:80",
    "http, ::1, 8080, http://[::1]:8080",
    "http, [::1], 8080, http://[::1]:8080",
    "http, fe80:0:0:0:0:0:0:1%eth0, 81, http://[fe80:0:0:0:0:0:0:1%eth0]:81",
    "http, my_shop.bücher.example., 81, http://my_shop.bücher.example.:81",
    "http, app:secret@shop, 81, http://unknown:80",
    "http, app:sec, -1, http://unknown:80",
    "http, dba:c0ffee, -1, http://unknown:80",
    "http, app:sec:ret, 1234, http://unknown:80",
    "http, sec!ret, 1234, http://unknown:80",
    "https, app, 20240131, https://unknown:443",
    "http, '', 81, http://unknown:80",
    "http, , 81, http://unknown:80"
  })
  void everyClientNamesAnOriginAlike(String scheme, String host, int port, String name) {
    assertThat(OriginName.of(scheme, host, port)).isEqualTo(name);
  }

  @Test
  void aHostWithAPasswordInItIsNotKept() {
    WeakReference<String> host = named(String.join("@", "app:secret", "shop"));
    System.gc();
    assertThat(host.get()).isNull();
  }

  private static WeakReference<String> named(String host) {
    OriginName.of("http", host, 81);
    return new WeakReference<>(host);
  }
}
