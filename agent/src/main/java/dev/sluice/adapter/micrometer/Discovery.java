package dev.sluice.adapter.micrometer;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.Skip;
import dev.sluice.report.meters.Meters;
import dev.sluice.report.meters.MicrometerApi.Composite;
import dev.sluice.support.Lazy;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/**
 * Finds the application's registries, and keeps out of the way while they are configured.
 *
 * <p>A filter applies only to meters registered after it, and Micrometer warns when one is added to
 * a registry that has meters, as it does when a composite with meters gains a member. Sluice must
 * cause neither, however late the application is. So for such a change its meters are taken out,
 * and they are put back once the registry has settled. The application hardly waits for that, so
 * any that are still there are hidden from Micrometer's checks.
 */
@Library(id = "micrometer", root = "io.micrometer.core.")
final class Discovery {
  private static final String REGISTRY = "instrument.MeterRegistry";
  private static final String CONFIG = "instrument.MeterRegistry$Config";

  private static final TypedMicrometer API = new TypedMicrometer();
  private static final Lazy<Meters> METERS =
      new Lazy<>(() -> Meters.start(Scope.of(Discovery.class).resources()));

  private Discovery() {}

  @Hidden(field = "this$0")
  static native MeterRegistry registryOf(MeterRegistry.Config config);

  @Hook(type = REGISTRY, method = "<init>")
  static final class Construct {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object registry) {
      METERS.get().constructing(registry, API);
    }
  }

  /** Finds a registry that was made before the agent was attached. */
  @Hook(type = REGISTRY, method = "getOrCreateMeter")
  static final class Use {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object registry) {
      METERS.get().see(registry, API);
    }
  }

  /** As {@link Use}. A composite also asks this before it warns of a late member. */
  @Hook(type = REGISTRY, method = "getMeters")
  static final class ListMeters {
    @Advice.OnMethodExit(inline = false)
    @Advice.AssignReturned.ToReturned
    static @Nullable List<Meter> exit(
        @Advice.This Object registry, @Advice.Return List<Meter> meters) {
      return METERS.get().see(registry, API).isChanging()
          ? meters.stream().filter(meter -> !API.isOwn(meter)).toList()
          : null;
    }
  }

  @Hook(
      type = CONFIG,
      method = {"meterFilter", "namingConvention(L*"})
  static final class Configure {
    @Advice.OnMethodEnter(inline = false)
    static Runnable enter(@Advice.This MeterRegistry.Config config) {
      return METERS.get().beginChange(List.of(registryOf(config)), API);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Runnable end) {
      if (end != null) {
        end.run();
      }
    }
  }

  @Hook(type = CONFIG, method = "?logWarningAboutLateFilter()V")
  static final class WarnOfLateFilter {
    @Advice.OnMethodEnter(inline = false, skipOn = Skip.class)
    static @Nullable Skip enter(@Advice.This MeterRegistry.Config config) {
      return TypedMicrometer.metersOf(registryOf(config)).stream().allMatch(API::isOwn)
          ? Skip.BODY
          : null;
    }
  }

  /** A member that leaves a composite would otherwise keep meters that nothing updates. */
  @Hook(
      type = "instrument.composite.CompositeMeterRegistry",
      method = {"add(L*/MeterRegistry;)*", "remove(L*/MeterRegistry;)*"})
  static final class Regroup {
    @Advice.OnMethodEnter(inline = false)
    static Runnable enter(
        @Advice.This Object registry, @Advice.Argument(0) @Nullable Object member) {
      List<Object> affected = new ArrayList<>(List.of(registry));
      if (member != null) {
        affected.add(member);
      }
      Composite composite = API.asComposite(registry);
      if (composite != null) {
        affected.addAll(composite.leaves());
      }
      return METERS.get().beginChange(affected, API);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.Enter @Nullable Runnable end) {
      Configure.exit(end);
    }
  }
}
