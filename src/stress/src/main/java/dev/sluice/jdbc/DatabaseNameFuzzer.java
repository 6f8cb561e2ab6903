package dev.sluice.jdbc;

import static dev.sluice.stress.Outputs.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.sluice.stress.Outputs;
import java.util.List;

/** Any URL has a printable name, and no part of a password shows in it, whatever else it holds. */
public final class DatabaseNameFuzzer {
  /** The places where drivers take a password. */
  private static final List<String> URLS =
      List.of(
          "jdbc:postgresql://db:5432/shop?user=me&password=%s",
          "jdbc:postgresql:shop?password=%s",
          "jdbc:mysql://me:%s@db:3306/shop",
          "jdbc:mysql://(host=db,password=%s)/shop",
          "jdbc:mysql://address=(host=db)(password=%s)/shop",
          "jdbc:h2:mem:shop;PASSWORD=%s",
          "jdbc:h2:tcp://db/shop;PASSWORD=%s",
          "jdbc:sqlserver://db;password={%s};databaseName=shop",
          "jdbc:oracle:thin:me/%s@//db:1521/shop",
          "jdbc:oracle:thin:me/\"%s\"@db:1521:shop",
          "jdbc:db2://db:50000/shop:password=%s;");

  private DatabaseNameFuzzer() {}

  public static void fuzzerTestOneInput(FuzzedDataProvider data) {
    String template = data.pickValue(URLS);
    int position = data.consumeInt(0, 16);
    String text = Outputs.withoutSecret(new String(data.consumeRemainingAsBytes(), UTF_8));
    check("jdbc:" + text);

    // A driver ends the password at its closing bracket or quote too, so what follows is none.
    String closer = template.substring(template.indexOf("%s") + 2).replaceAll("[^)}\"]", "");
    String password = closer.isEmpty() ? text : text.replace(closer, "");
    int cut = Math.min(position, password.length());
    check(template.formatted(password.substring(0, cut) + SECRET + password.substring(cut)));
  }

  private static void check(String url) {
    Outputs.check(url, DatabaseName.of(url, 1));
  }
}
