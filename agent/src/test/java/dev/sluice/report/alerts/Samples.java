package dev.sluice.report.alerts;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.sluice.alert.Alert;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

final class Samples {
  private Samples() {}

  static Alert leak(String resource) {
    return new Alert(
        Instant.parse("2026-03-02T09:30:00.123456Z"),
        Alert.Kind.LEAK,
        resource,
        "lost a connection",
        1,
        "shop.Orders.load(Orders.java:12)",
        List.of("a detail"),
        List.of("inner", "outer"));
  }

  /** Every plain value of a JSON text, by its pointer. */
  static Map<String, String> values(String json) {
    Map<String, String> values = new LinkedHashMap<>();
    try (JsonParser parser = new JsonFactory().createParser(json)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isScalarValue()) {
          values.put(parser.getParsingContext().pathAsPointer().toString(), parser.getText());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return values;
  }
}
