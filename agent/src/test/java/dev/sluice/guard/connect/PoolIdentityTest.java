package dev.sluice.guard.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolIdentityTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "HikariPool-1",
        "",
        "<default>",
        "Orders (read only)",
        "java:comp/env/jdbc/orders",
        "jdbc/orders@eu",
        "jdbc:orders",
        "orders@db:5432",
        "tenant=7;user=reports",
        "password-reset",
        "token:store",
        "bypass=true",
        "tenant://Acme/Orders",
        "jdbc:h2:mem:shop",
        "pool[jdbc:postgresql://DB/shop]"
      })
  void anOrdinaryNameStaysAsItIs(String name) {
    assertThat(PoolIdentity.label(name)).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/shop?user=a&password=b | jdbc:postgresql://db/shop
          orders-jdbc:mysql://app:pw@db:1/shop        | orders-jdbc:mysql://db:1/shop
          orders:jdbc:h2:mem:shop;PASSWORD=pw         | orders:jdbc:h2:mem:shop
          jdbc:oracle:thin:app/pw@db:1:shop           | jdbc:oracle://db:1/shop
          postgres://app:pw@db/shop                   | postgres://db/shop
          postgres://app:7777/SEC?RET=x@db            | postgres://(hidden)
          app:pw@db:1/shop                            | db:1/shop
          scott/tiger@db                              | (hidden)
          Server=db;User Id=app;Password=pw           | Server=db;(hidden)
          """)
  void aNameWithASecretKeepsWhatIsCertain(String name, String label) {
    assertThat(PoolIdentity.label(name)).isEqualTo(label);
  }

  @Test
  void noPieceOfAPasswordIsInAnyLabelOrDatabase() {
    List<String> shapes = new ArrayList<>(DatabaseNameTest.SHAPES);
    shapes.addAll(
        List.of(
            "postgres://app:%s@db/shop",
            "redis://:%s@db",
            "https://db/shop?token=%s",
            "app:%s@db",
            "app/%s@db",
            "jdbc_mysql_//app_%s@db/shop",
            "host=db password=%s",
            "{pwd: %s}",
            "password=%s jdbc:h2:mem:shop"));
    List<String> frames = List.of("%s", "pool-%s", "Pool [%s] 1", "tenant:%s");
    Random random = new Random(7);
    for (int i = 0; i < 40_000; i++) {
      String url = shapes.get(i % shapes.size()).replace("%s", Passwords.next(random));
      String name = frames.get(random.nextInt(frames.size())).replace("%s", url);
      Passwords.assertHidden(PoolIdentity.label(name), name);
      Passwords.assertHidden(String.valueOf(PoolIdentity.database(url)), url);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://DB/shop?user=a      | jdbc:postgresql://db:5432/shop
          jdbc:p6spy:postgresql://db/shop       | jdbc:postgresql://db:5432/shop
          jdbc:mysql://db/shop                  | jdbc:mysql://db:3306/shop
          jdbc:mariadb://db/shop                | jdbc:mariadb://db:3306/shop
          jdbc:sqlserver://db;databaseName=shop | jdbc:sqlserver://db:1433/shop
          jdbc:oracle:thin:@//db/shop           | jdbc:oracle://db:1521/shop
          jdbc:h2:tcp://db/shop                 | jdbc:h2:tcp://db:9092/shop
          jdbc:db2://db/shop                    | jdbc:db2://db:50000/shop
          jdbc:mysql://app:1/x@db/shop          |
                                                |
          """)
  void aDatabaseHasOneNameOrNone(String url, String database) {
    assertThat(PoolIdentity.database(url)).isEqualTo(database);
  }
}
