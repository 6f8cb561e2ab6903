package dev.sluice.weave;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Properties;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;

class DriverFinderTest {
  /** Has wide and dynamic constants ahead of the ones that are looked for. */
  abstract static class Base implements Driver {
    final long large = System.nanoTime() + (1L << 40);
    final DoubleSupplier lambda = () -> large * 1.5e300;

    @Override
    public abstract Connection connect(String url, Properties info);
  }

  abstract static class Derived extends Base {}

  interface User {
    default Connection open(Driver driver) throws SQLException {
      return driver.connect("jdbc:any:", new Properties());
    }
  }

  @Test
  void findsOnlyClassFilesThatDeclareConnect() throws IOException {
    assertThat(DriverFinder.namesConnect(file(User.class))).isFalse();
    assertThat(DriverFinder.namesConnect(file(Base.class))).isTrue();
    assertThat(DriverFinder.namesConnect(file(Derived.class))).isFalse();
    assertThat(DriverFinder.namesConnect(file(String.class))).isFalse();
  }

  @Test
  void aTruncatedFileIsNoFault() throws IOException {
    byte[] file = file(Derived.class);
    for (int length = 0; length < file.length; length++) {
      assertThat(DriverFinder.namesConnect(Arrays.copyOf(file, length))).isFalse();
    }
  }

  @Test
  void findsLoadedDriversByTheirSupertypes() {
    assertThat(DriverFinder.isDriver(Derived.class)).isTrue();
    assertThat(DriverFinder.isDriver(getClass())).isFalse();
  }

  private static byte[] file(Class<?> type) throws IOException {
    try (InputStream in =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return in.readAllBytes();
    }
  }
}
