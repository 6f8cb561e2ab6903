package dev.sluice.guard.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class UrlsTest {
  record ByUrl(String getUrl) {}

  record ByParts(String getURL, String getServerName, int getPortNumber, String getDatabaseName) {}

  record Wrapper(Object getTargetDataSource) {}

  @SuppressWarnings("DoNotCallSuggester")
  static final class Unhelpful {
    String getURL() throws SQLException {
      throw new SQLException("not set");
    }

    Object getTargetDataSource() {
      return this;
    }
  }

  @Test
  void takesTheUrlOfASourceOrOfWhatItWraps() {
    assertThat(Urls.of("jdbc:h2:mem:a")).isEqualTo("jdbc:h2:mem:a");
    assertThat(Urls.of(new Wrapper(new ByUrl("jdbc:h2:mem:a")))).isEqualTo("jdbc:h2:mem:a");
  }

  @Test
  void putsOneTogetherFromProperties() {
    assertThat(Urls.of(new ByParts(null, "db", 50000, "shop")))
        .isEqualTo("jdbc:unknown://db:50000/shop");
    assertThat(Urls.of(new ByParts("jdbc:sqlserver://", "db", 0, "shop")))
        .isEqualTo("jdbc:sqlserver://db;databaseName=shop");
  }

  @Test
  void givesNothingWhereItCannotTell() {
    assertThat(Urls.of(new Unhelpful())).isNull();
    assertThat(Urls.of(new ByUrl(""))).isNull();
    assertThat(Urls.of(null)).isNull();
  }
}
