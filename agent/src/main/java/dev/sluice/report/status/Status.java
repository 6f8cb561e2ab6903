package dev.sluice.report.status;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.Budget;
import dev.sluice.descriptors.Owners;
import dev.sluice.report.meters.Tally;
import dev.sluice.settings.Mode;
import dev.sluice.support.Faults;
import dev.sluice.support.Lazy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes the document that docs/monitoring.md describes. It takes no permit and no gate's lock. */
public final class Status {
  /** Raised when a field is removed or changes its meaning. */
  private static final int SCHEMA = 1;

  static final int MOST_RESOURCES = 200;
  private static final int MOST_OWNERS = 10;

  /** What the rest of the agent knows. */
  public record Sources(
      String version,
      Function<Resource, @Nullable Tally> tallies,
      Supplier<List<LibraryStatus>> libraries,
      LongSupplier droppedAlerts) {}

  private final Resources resources;
  private final Sources sources;
  private final LeakLog leaks = new LeakLog();
  private final Instant started = Instant.now();
  private final Lazy<JsonFactory> factory = new Lazy<>(() -> new JsonFactory());

  /** Leaks are listed from now on. */
  public Status(Resources resources, Sources sources) {
    this.resources = resources;
    this.sources = sources;
    resources.addListener(leaks);
  }

  /** The document, in UTF-8. */
  public byte[] toJson() throws IOException {
    List<ResourceStatus> all =
        resources.all().stream()
            .map(resource -> ResourceStatus.of(resource, sources.tallies.apply(resource)))
            .sorted(ResourceStatus.MOST_TELLING_FIRST)
            .toList();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = factory.get().createGenerator(bytes)) {
      json.writeStartObject();
      writeProcess(json);
      writeResources(json, all);
      writeLeaks(json);
      writeDescriptors(json, all);
      writeLibraries(json);
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  private void writeProcess(JsonGenerator json) throws IOException {
    json.writeNumberField("schema", SCHEMA);
    json.writeStringField("version", sources.version);
    json.writeStringField("mode", label(resources.settings().mode()));
    json.writeStringField("fleet", label(resources.fleetState()));
    writeTime(json, "started", started);
    writeTime(json, "time", Instant.now());
    json.writeNumberField("droppedAlerts", sources.droppedAlerts.getAsLong());
    json.writeNumberField("internalFaults", Faults.count());
  }

  private void writeResources(JsonGenerator json, List<ResourceStatus> all) throws IOException {
    long now = resources.clock().now();
    json.writeNumberField("resourceCount", all.size());
    json.writeArrayFieldStart("resources");
    for (ResourceStatus entry : all.subList(0, Math.min(all.size(), MOST_RESOURCES))) {
      entry.write(json, now, resources.settings().mode() == Mode.OBSERVE);
    }
    json.writeEndArray();
  }

  private void writeLeaks(JsonGenerator json) throws IOException {
    json.writeNumberField("leakCount", leaks.total());
    json.writeArrayFieldStart("leaks");
    for (LeakLog.Site site : leaks.sites()) {
      json.writeStartObject();
      json.writeStringField("site", site.frame());
      json.writeNumberField("count", site.count());
      writeTime(json, "first", site.first());
      writeTime(json, "last", site.last());
      writeStrings(json, "resources", site.resources());
      writeStrings(json, "stack", site.stack());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeDescriptors(JsonGenerator json, List<ResourceStatus> all) throws IOException {
    Budget budget = resources.budget();
    budget.refresh();
    json.writeObjectFieldStart("descriptors");
    json.writeNumberField("open", budget.open());
    json.writeNumberField("limit", budget.mark());
    json.writeNumberField("processLimit", budget.limit());
    json.writeNumberField("waiting", budget.waiting());
    json.writeNumberField("outsideCalls", budget.uncovered());
    List<ResourceStatus> owners =
        all.stream()
            .filter(entry -> !entry.resource().isPool() && entry.active() > 0)
            .sorted(Comparator.comparingInt(entry -> -entry.active()))
            .limit(MOST_OWNERS)
            .toList();
    json.writeArrayFieldStart("owners");
    for (ResourceStatus owner : owners) {
      json.writeStartObject();
      json.writeStringField("name", owner.resource().name());
      // Not its permits: a call that has one may still be waiting for a descriptor.
      json.writeNumberField("count", owner.resource().holders().size());
      json.writeEndObject();
    }
    json.writeEndArray();
    writeClients(json);
    json.writeEndObject();
  }

  private void writeClients(JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("clients");
    for (Owners.Group group : resources.owners().groups().stream().limit(MOST_OWNERS).toList()) {
      json.writeStartObject();
      json.writeStringField("kind", group.kind());
      json.writeStringField("site", group.site());
      json.writeNumberField("count", group.open());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeLibraries(JsonGenerator json) throws IOException {
    List<LibraryStatus> libraries =
        sources.libraries.get().stream()
            .sorted(Comparator.comparing(LibraryStatus::state).thenComparing(LibraryStatus::name))
            .toList();
    json.writeArrayFieldStart("libraries");
    for (LibraryStatus library : libraries) {
      json.writeStartObject();
      json.writeStringField("name", library.name());
      json.writeStringField("state", label(library.state()));
      json.writeStringField("reason", library.reason());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeTime(JsonGenerator json, String field, Instant time) throws IOException {
    json.writeStringField(field, time.truncatedTo(ChronoUnit.MILLIS).toString());
  }

  private static void writeStrings(JsonGenerator json, String field, List<String> strings)
      throws IOException {
    json.writeFieldName(field);
    json.writeArray(strings.toArray(String[]::new), 0, strings.size());
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
