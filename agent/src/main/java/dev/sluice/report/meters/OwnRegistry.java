package dev.sluice.report.meters;

import dev.sluice.support.Clock;
import io.micrometer.common.util.internal.logging.InternalLogger;
import io.micrometer.common.util.internal.logging.InternalLoggerFactory;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;

/** The agent's private Prometheus registry. */
public final class OwnRegistry {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  /** From 1 ms to 100 s. Few, since each is a series for every timer. */
  private static final double[] BUCKET_NANOS = {1e6, 1e7, 1e8, 1e9, 1e10, 1e11};

  /** An application's filter can hold the publishing thread up, and must not hold up a scrape. */
  private static final long LONGEST_CATCH_UP = 250 * Clock.MILLISECOND;

  /** Loaded by name, since the core imports no adapter. In this loader it sees the bundled copy. */
  private static final MicrometerApi API = load("dev.sluice.adapter.micrometer.TypedMicrometer");

  private final Meters meters;
  private final PrometheusMeterRegistry registry;

  public OwnRegistry(Meters meters) {
    this.meters = meters;
    InternalLoggerFactory.setDefaultFactory(new Silence());
    registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    registry.config().meterFilter(new Buckets());
    meters.registries().see(registry, API, null, 0);
  }

  public byte[] scrape() throws IOException {
    meters.catchUp(LONGEST_CATCH_UP);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    registry.scrape(text, CONTENT_TYPE);
    return text.toByteArray();
  }

  private static MicrometerApi load(String name) {
    try {
      return Class.forName(name).asSubclass(MicrometerApi.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class Buckets implements MeterFilter {
    @Override
    public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
      return DistributionStatisticConfig.builder()
          .serviceLevelObjectives(BUCKET_NANOS)
          .build()
          .merge(config);
    }
  }

  /** By default Micrometer would start java.util.logging before the application has set it up. */
  private static final class Silence extends InternalLoggerFactory {
    @Override
    protected InternalLogger newInstance(String name) {
      return (InternalLogger)
          Proxy.newProxyInstance(
              InternalLogger.class.getClassLoader(),
              new Class<?>[] {InternalLogger.class},
              (logger, method, arguments) ->
                  method.getReturnType() == boolean.class ? Boolean.FALSE : null);
    }
  }
}
