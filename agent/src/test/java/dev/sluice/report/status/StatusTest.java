package dev.sluice.report.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.sluice.alert.Alerts;
import dev.sluice.call.Conditions;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Settings;
import dev.sluice.support.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusTest {
  private static final String ORIGIN = "http://shop:80";

  private final TestClock clock = new TestClock();
  private final Resources resources =
      new Resources(
          Settings.of("mode=observe,http.limit=2,jdbc.limit=off"),
          clock,
          new Alerts(clock, alert -> {}),
          TestDescriptors::new);
  private final Status status =
      new Status(
          resources,
          new Status.Sources(
              "1.2.3",
              resource -> null,
              () -> List.of(new LibraryStatus("h2", LibraryStatus.State.GUARDED, null)),
              () -> 7));

  @Test
  void observingGivesTheLimitThatWasNeededAndWhoHoldsThePermits() throws IOException {
    for (int call = 0; call < 5; call++) {
      resources.call(Kind.HTTP, ORIGIN).tryAdmit(Conditions.DEFAULT);
      clock.advanceMillis(500);
    }
    assertThat(values())
        .containsEntry("/droppedAlerts", "7")
        .containsEntry("/resources/0/limit", "2")
        .containsEntry("/resources/0/observed/neededLimit", "5")
        .containsEntry("/resources/0/observed/wouldHaveWaited", "3")
        .containsEntry("/resources/0/observed/setting", "sluice.http.limit")
        .containsEntry("/resources/0/holders/0/count", "5")
        .containsEntry("/resources/0/holders/0/oldestSeconds", "2.5")
        .containsEntry("/descriptors/owners/0/name", ORIGIN)
        .containsEntry("/descriptors/owners/0/count", "5");
  }

  @Test
  void openClientsAreCountedByTheLineThatMadeThem() throws IOException {
    List.of(clock, status).forEach(client -> resources.owners().add(client, "HTTP client"));
    assertThat(values())
        .containsEntry("/descriptors/clients/0/kind", "HTTP client")
        .containsEntry("/descriptors/clients/0/count", "2");
  }

  @Test
  void ofManyResourcesThePoolsAndTheBusyAreListed() throws IOException {
    for (int origin = 0; origin < 1000; origin++) {
      resources.call(Kind.HTTP, "http://a" + origin + ":80").close();
    }
    resources.call(Kind.HTTP, ORIGIN).tryAdmit(Conditions.DEFAULT);
    resources.addPool("\"},\\ é \uD83D", () -> 5);
    assertThat(values())
        .containsEntry("/resourceCount", "1002")
        .containsEntry("/resources/0/name", "pool:\"},\\ é \uD83D")
        .containsEntry("/resources/0/limit", "null")
        .containsEntry("/resources/1/name", ORIGIN)
        .containsKey("/resources/" + (Status.MOST_RESOURCES - 1) + "/name")
        .doesNotContainKey("/resources/" + Status.MOST_RESOURCES + "/name");
  }

  @Test
  void theManualNamesEveryField() throws IOException {
    var call = resources.call(Kind.HTTP, ORIGIN);
    call.tryAdmit(Conditions.DEFAULT);
    resources.noteLeak(call);
    resources.owners().add(this, "client");
    String manual = Files.readString(Path.of("../docs/monitoring.md"), UTF_8);
    assertThat(values().keySet())
        .flatMap(pointer -> List.of(pointer.substring(1).split("/", -1)))
        .filteredOn(field -> !((String) field).matches("\\d+"))
        .allSatisfy(field -> assertThat(manual).contains("`" + field + "`"));
  }

  /** Every value of the document, by its JSON pointer. */
  private Map<String, String> values() throws IOException {
    Map<String, String> values = new LinkedHashMap<>();
    try (JsonParser json = new JsonFactory().createParser(status.toJson())) {
      while (json.nextToken() != null) {
        if (json.currentToken().isScalarValue()) {
          values.put(json.getParsingContext().pathAsPointer().toString(), json.getText());
        }
      }
    }
    return values;
  }
}
