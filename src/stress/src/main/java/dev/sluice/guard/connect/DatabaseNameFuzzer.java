package dev.sluice.guard.connect;

import static dev.sluice.stress.Outputs.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.sluice.stress.Outputs;
import java.util.List;

/** Any URL has a printable name, and no part of a password shows in it, whatever else it holds. */
public final class DatabaseNameFuzzer {
  /** A place where a driver takes a password, and the characters at which the driver ends it. */
  private record Place(String url, String enders) {}

  private static final List<Place> PLACES =
      List.of(
          new Place("jdbc:postgresql://db:5432/shop?user=me&password=%s", "&"),
          new Place("jdbc:postgresql:shop?password=%s", "&"),
          new Place("jdbc:mysql://me:%s@db:3306/shop", ",/?"),
          new Place("jdbc:mysql://(host=db,password=%s)/shop", ",)/?"),
          new Place("jdbc:mysql://address=(host=db)(password=%s)/shop", ")/?"),
          new Place("jdbc:h2:mem:shop;PASSWORD=%s", ";"),
          new Place("jdbc:h2:tcp://db/shop;PASSWORD=%s", ";"),
          new Place("jdbc:sqlserver://db;password={%s};databaseName=shop", "}"),
          new Place("jdbc:oracle:thin:me/%s@//db:1521/shop", "\""),
          new Place("jdbc:oracle:thin:me/\"%s\"@db:1521:shop", "\""),
          new Place("jdbc:db2://db:50000/shop:password=%s;", ";"));

  private DatabaseNameFuzzer() {}

  public static void fuzzerTestOneInput(FuzzedDataProvider data) {
    Place place = data.pickValue(PLACES);
    int position = data.consumeInt(0, 16);
    String text = Outputs.withoutSecret(new String(data.consumeRemainingAsBytes(), UTF_8));
    check("jdbc:" + text);

    String password = text.replaceAll("[" + place.enders + "]", "");
    int cut = Math.min(position, password.length());
    check(place.url.formatted(password.substring(0, cut) + SECRET + password.substring(cut)));
  }

  private static void check(String url) {
    Outputs.check(url, DatabaseName.of(url, 1));
  }
}
