package dev.sluice.guard.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseNameTest {
  private static final int PORT = 99;
  private static final String PUNCTUATION = "@:/?;,&=()[]{}#%\\\"' \n.-";

  /** Each {@code %s} is a secret. */
  static final List<String> SHAPES =
      List.of(
          "jdbc:postgresql://db/shop?user=app&password=%s",
          "jdbc:postgresql://db?password=%s",
          "jdbc:postgresql:shop?password=%s",
          "jdbc:mysql://app:%s@db/shop",
          "jdbc:mysql://app:%s@db:3307",
          "jdbc:mysql:loadbalance://app:%s@a,app:%s@b/shop?password1=%s",
          "jdbc:mysql://a,app:%s@b/shop",
          "jdbc:mysql://app:%s@[a:1,b:2]/shop",
          "jdbc:mysql://(host=db,password=%s)/shop",
          "jdbc:mysql://(password=%s,host=db)/shop",
          "jdbc:mysql://address=(host=db)(password=%s)/shop",
          "jdbc:h2:mem:shop;PASSWORD=%s",
          "jdbc:h2:tcp://db/~/shop;USER=app;PASSWORD=%s",
          "jdbc:sqlite:file:shop.db?key=%s",
          "jdbc:sqlserver://db;password=%s;databaseName=shop",
          "jdbc:sqlserver://db;password={%s};databaseName=shop",
          "jdbc:oracle:thin:app/%s@//db/shop",
          "jdbc:oracle:thin:app/\"%s\"@db:1521:shop",
          "jdbc:oracle:thin:@db/shop?password=%s",
          "jdbc:oracle:thin:app/%s@(DESCRIPTION=(ADDRESS=(HOST=db)))",
          "jdbc:db2://db:50000/shop:user=app;password=%s;",
          "jdbc:teradata://db/USER=app,PASSWORD=%s",
          "jdbc:jtds:sqlserver://db;password=%s",
          "jdbc:other:thin:app/%s@db",
          "jdbc:other:app/%s@db",
          "jdbc:postgresql://app:%s@db:5432/shop?ssl=true",
          "jdbc:postgresql://db:5432/shop?user=admin@server&password=%s",
          "jdbc:mariadb://admin@server:%s@db/shop",
          "jdbc:sqlserver://app:%s@db;databaseName=shop",
          "jdbc:h2:tcp://app:%s@db/shop",
          "jdbc:oracle:thin:@//app:%s@db/shop",
          "jdbc:p6spy:mysql://app:%s@db/shop",
          "jdbc:other:user=app;password=%s");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://DB/shop?user=a@b&password=c | jdbc:postgresql://db:99/shop
          jdbc:postgresql://a:1,[::1]:2,[::2]/shop      | jdbc:postgresql://a:1,[::1]:2,[::2]:99/shop
          jdbc:postgresql://[::1]/café                  | jdbc:postgresql://[::1]:99/café
          jdbc:postgresql://db:1/shop?user=admin@server | jdbc:postgresql://db:1/shop
          jdbc:mysql://db:1/shop?ssl=1&password=p@ss    | jdbc:mysql://db:1/shop
          jdbc:postgresql://db/shop?ApplicationName=a@b | jdbc:postgresql://db:99/shop
          jdbc:postgresql://[::1]/s?ApplicationName=a@b | jdbc:postgresql://[::1]:99/s
          jdbc:db2://db:1/shop:password=p@ss;           | jdbc:db2://db:1/shop
          jdbc:oracle:thin:@db:1/shop?password=p@ss     | jdbc:oracle://db:1/shop
          jdbc:sqlite:/var/shop.db?key=p@ss             | jdbc:sqlite:/var/shop.db
          jdbc:mysql://app:p@ss,wo:rd@db/shop           | jdbc:mysql://db:99/shop
          jdbc:postgresql:///shop                       | jdbc:postgresql://localhost:99/shop
          jdbc:postgresql:shop?password=x               | jdbc:postgresql:shop
          JDBC:PostgreSQL://db/                         | jdbc:postgresql://db:99
          jdbc:mysql://app:p@ss@db:1/shop               | jdbc:mysql://db:1/shop
          jdbc:mysql://app:12,34@db/shop                | jdbc:mysql://db:99/shop
          jdbc:mysql://app:pw@a:1,app:pw@b/shop         | jdbc:mysql://a:1,b:99/shop
          jdbc:mysql://app:pw@[a:1,b:2]/shop            | jdbc:mysql://a:1,b:2/shop
          jdbc:mysql://(host=a,port=1,password=p@/;)/s  | jdbc:mysql://a:1/s
          jdbc:mysql://address=(host=::1)(password=p)/s | jdbc:mysql://[::1]:99/s
          jdbc:mysql+srv://db/shop                      | jdbc:mysql+srv://db/shop
          jdbc:mariadb:replication://a,address=(host=b)(type=replica)/s | jdbc:mariadb:replication://a:99,b:99/s
          jdbc:h2:mem:shop;PASSWORD=x                   | jdbc:h2:mem:shop
          jdbc:h2:tcp://db:1/mem:shop;PASSWORD=x        | jdbc:h2:tcp://db:1/mem:shop
          jdbc:h2:file:C:\\My data\\shop                | jdbc:h2:file:C:\\My data\\shop
          jdbc:sqlite::memory:                          | jdbc:sqlite::memory:
          jdbc:sqlite:/var/shop.db?key=x                | jdbc:sqlite:/var/shop.db
          jdbc:derby:memory:shop;create=true            | jdbc:derby:memory:shop
          jdbc:db2://db:1/shop:user=app;password=x;     | jdbc:db2://db:1/shop
          jdbc:teradata://db/USER=app,PASSWORD=x        | jdbc:teradata://db:99
          jdbc:sqlserver://db:1;user=a@b;DatabaseName=s | jdbc:sqlserver://db:1/s
          jdbc:sqlserver://db\\Sales;database={my shop} | jdbc:sqlserver://db\\sales/my shop
          jdbc:sqlserver://;serverName=db;portNumber=1; | jdbc:sqlserver://db:1
          jdbc:sqlserver://db;password={a}};database=b} | jdbc:sqlserver://db:99
          jdbc:oracle:thin:app/pw@//db:1/shop.example   | jdbc:oracle://db:1/shop.example
          jdbc:oracle:thin:app/"p@ss"@db:1:shop         | jdbc:oracle://db:1/shop
          jdbc:oracle:thin:@tcps://a,b:1/s:pooled?k=v   | jdbc:oracle://a:99,b:1/s
          jdbc:oracle:thin:@shop_high?TNS_ADMIN=/wallet | jdbc:oracle:shop_high
          jdbc:oracle:oci:@(DESCRIPTION=(ADDRESS = (HOST=a)(PORT=1)) (ADDRESS=(HOST=b))(CONNECT_DATA=(SID=s))) | jdbc:oracle://a:1,b:99/s
          """)
  void keepsSchemeHostsPortsAndDatabase(String url, String name) {
    assertThat(DatabaseName.of(url, PORT)).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:mysql://app:123?x@db/shop           | jdbc:mysql
          jdbc:mysql://app:7777/SEC?RET=x@db       | jdbc:mysql
          jdbc:postgresql://app:7777?a=b@db/shop   | jdbc:postgresql
          jdbc:sqlserver://app:7777;a=b@db         | jdbc:sqlserver
          jdbc:mysql://(host=a,password=b)/c?d)/s  | jdbc:mysql
          jdbc:other:app/SEC?RET=x@db              | jdbc:other
          jdbc:mysql://app:123;a=b@db/shop         | jdbc:mysql
          jdbc:mysql://app:123/x@db/shop           | jdbc:mysql
          jdbc:mysql://app:a@b?c=d@db/shop         | jdbc:mysql
          jdbc:mysql://(host=a,password=b,host=c)  | jdbc:mysql
          jdbc:other://db:1,password=a@b           | jdbc:other
          jdbc:oracle:thin:app/a@b@db/shop         | jdbc:oracle
          jdbc:sqlserver://db;password={a;server=b | jdbc:sqlserver
          jdbc:secret@db                           | jdbc:unknown
          postgres://app:pw@db                     | jdbc:unknown
          """)
  void givesTheSchemeAloneWhenInDoubt(String url, String name) {
    assertThat(DatabaseName.of(url, PORT)).isEqualTo(name);
  }

  @Test
  void sqlServersPropertiesBeatItsUrl() {
    Map<String, String> given = Map.of("serverName", "b", "databaseName", "shop", "password", "x");
    assertThat(DatabaseName.of("jdbc:sqlserver://a:1;database=other", PORT, given))
        .isEqualTo("jdbc:sqlserver://b:1/shop");
  }

  @Test
  void noPieceOfAPlantedSecretIsInAnyName() {
    Random random = new Random(5);
    for (int i = 0; i < 60_000; i++) {
      String url = SHAPES.get(i % SHAPES.size()).replace("%s", Passwords.next(random));
      Passwords.assertHidden(DatabaseName.of(url, PORT), url);
    }
  }

  @Test
  void anyDamagedUrlHasAPrintableName() {
    Random random = new Random(6);
    for (int i = 0; i < 10_000; i++) {
      StringBuilder url = new StringBuilder(SHAPES.get(i % SHAPES.size()));
      for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
        int at = random.nextInt(url.length());
        url.replace(at, at + random.nextInt(3), pick(random, PUNCTUATION + "$\0é"));
      }
      assertThat(DatabaseName.of(url.toString(), PORT)).as("%s", url).matches("jdbc:\\P{Cntrl}+");
    }
  }

  @Test
  void longRunsOverflowNoStack() {
    List<String> starts =
        List.of(
            "jdbc:mysql://", "jdbc:sqlserver://;a={", "jdbc:oracle:thin:", "jdbc:oracle:thin:@");
    for (String start : starts) {
      for (String run : List.of("(", "()", "a,", "a:@", "}}", "\"", "(address=")) {
        for (int length : new int[] {16_000, 1_000_000}) {
          assertThat(DatabaseName.of(start + run.repeat(length / run.length()), PORT))
              .startsWith(DatabaseName.scheme(start));
        }
      }
    }
  }

  private static String pick(Random random, String characters) {
    return String.valueOf(characters.charAt(random.nextInt(characters.length())));
  }
}
