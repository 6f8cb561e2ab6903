package dev.sluice.report.meters;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** Micrometer 1.9 and later: where the hooks go that find the application's registries. */
public final class Micrometer implements Library {
  private static final String REGISTRY = "instrument.MeterRegistry";
  private static final String CONFIG = "instrument.MeterRegistry$Config";
  private static final String COMPOSITE = "instrument.composite.CompositeMeterRegistry";

  @Override
  public String id() {
    return "micrometer";
  }

  @Override
  public String root() {
    return "io.micrometer.core.";
  }

  @Override
  public List<String> classes() {
    return List.of(REGISTRY, CONFIG, COMPOSITE);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    Discovery discovery = new Discovery(resources);
    plan.type(REGISTRY)
        .needs("filters", "isClosed", "remove")
        .after(discovery::constructing, "<init>")
        .after(discovery::used, "getOrCreateMeter", "getMeters");
    plan.type(CONFIG)
        .needs("this$0")
        .around(discovery::configuring, "meterFilter", "namingConvention(L*");
    plan.type(COMPOSITE)
        .needs("nonCompositeDescendants", "parents")
        .around(discovery::regrouping, "add(L*/MeterRegistry;)*", "remove(L*/MeterRegistry;)*");
  }
}
