package dev.sluice.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import app.jdbc.Shop;
import dev.sluice.it.harness.Alert;
import dev.sluice.it.harness.Database;
import dev.sluice.it.harness.Jvm;
import java.sql.SQLException;

/** The server's view of what a {@link Shop} did. */
public record ShopTables(Database database) {
  public static ShopTables createIn(Database database) throws SQLException {
    database.execute(Shop.SCHEMA.toArray(String[]::new));
    return new ShopTables(database);
  }

  public long peak() throws SQLException {
    return database.number("SELECT peak FROM gauge");
  }

  /** Runs a burst, which must succeed whole with exactly {@code limit} connections at work. */
  public void assertLimit(Jvm shop, int limit) throws SQLException {
    database.execute("UPDATE gauge SET peak = 0");
    assertThat(shop.call("burst", 8 * limit, limit, 20).text("failure")).isEqualTo("none");
    assertThat(peak()).isEqualTo(limit);
  }

  /** Leaks every permit, then needs them back, with nothing committed and the culprit named. */
  void assertLeaksRecovered(Jvm shop, int limit, String resource) throws SQLException {
    assertThat(shop.call("leak", limit).text("leak")).isEqualTo("ok");
    assertThat(shop.call("commit", 4 * limit).text("failure")).isEqualTo("none");
    assertThat(shop.number("orders")).isZero();
    assertLimit(shop, limit);
    assertThat(database.number("SELECT COUNT(*) FROM orders")).isZero();

    Alert leak = shop.awaitAlert("LEAK");
    assertThat(leak.resource()).isEqualTo(resource);
    assertThat(leak.frames())
        .as(leak.text())
        .first()
        .asString()
        .matches("app\\.jdbc\\.\\w+Shop\\.connect\\(.*");
    assertThat(leak.text()).contains("placeOrderAndForget");
    assertThat(shop.stderr()).doesNotContain(Database.PASSWORD, Database.USER, "INSERT");
  }
}
