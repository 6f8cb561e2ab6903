package dev.sluice.report.meters;

import dev.sluice.library.Member;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * One copy of Micrometer, in any loader and under any package name. It refers to that copy's
 * classes, so it is kept with the registry's class and must be held only weakly elsewhere.
 *
 * <p>Members are looked up on Micrometer's API types, never on an implementation, whose signatures
 * may name optional libraries that are absent.
 */
final class MicrometerApi {
  private static final String REGISTRY = ".instrument.MeterRegistry";
  private static final ToDoubleFunction<DoubleSupplier> READ = DoubleSupplier::getAsDouble;

  private static final ClassValue<MicrometerApi> byRegistryClass =
      new ClassValue<>() {
        @Override
        protected MicrometerApi computeValue(Class<?> type) {
          Class<?> base = type;
          while (base.getSuperclass() != Object.class || !base.getName().endsWith(REGISTRY)) {
            base = base.getSuperclass();
          }
          try {
            return new MicrometerApi(base);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  private final Class<?> base;
  private final Class<?> composite;
  private final Method gauge;
  private final Method counter;
  private final Method timer;
  private final Method record;
  private final Method remove;
  private final Method isClosed;
  private final Field filters;
  private final Field leaves;
  private final Field parents;

  private MicrometerApi(Class<?> base) throws ReflectiveOperationException {
    this.base = base;
    composite = type("composite.CompositeMeterRegistry");
    Class<?>[] function = {String.class, Object.class, ToDoubleFunction.class};
    gauge = type("Gauge").getMethod("builder", function);
    counter = type("FunctionCounter").getMethod("builder", function);
    timer = type("Timer").getMethod("builder", String.class);
    record = type("Timer").getMethod("record", long.class, TimeUnit.class);
    remove = base.getMethod("remove", type("Meter"));
    isClosed = base.getMethod("isClosed");
    filters = field(base, "filters");
    leaves = field(composite, "nonCompositeDescendants");
    parents = field(composite, "parents");
  }

  static MicrometerApi of(Object registry) {
    return byRegistryClass.get(registry.getClass());
  }

  /** Micrometer holds {@code value} weakly. */
  Object gauge(
      Object registry, String name, String description, List<String> tags, DoubleSupplier value)
      throws ReflectiveOperationException {
    return register(gauge.invoke(null, name, value, READ), description, tags, registry);
  }

  /** Micrometer holds {@code value} weakly. */
  Object counter(
      Object registry, String name, String description, List<String> tags, DoubleSupplier value)
      throws ReflectiveOperationException {
    return register(counter.invoke(null, name, value, READ), description, tags, registry);
  }

  Object timer(Object registry, String name, String description, List<String> tags)
      throws ReflectiveOperationException {
    return register(timer.invoke(null, name), description, tags, registry);
  }

  void record(Object meter, long nanos) throws ReflectiveOperationException {
    record.invoke(meter, nanos, TimeUnit.NANOSECONDS);
  }

  void remove(Object registry, Object meter) throws ReflectiveOperationException {
    remove.invoke(registry, meter);
  }

  boolean isClosed(Object registry) throws ReflectiveOperationException {
    try {
      return (Boolean) isClosed.invoke(registry);
    } catch (InvocationTargetException broken) {
      return true; // A mock, say. It must not keep the meters from the other registries.
    }
  }

  /** Common tags are a filter too. */
  boolean hasFilters(Object registry) throws ReflectiveOperationException {
    return filters.get(registry) instanceof Object[] all && all.length > 0;
  }

  boolean isNested(Object registry) throws ReflectiveOperationException {
    return composite.isInstance(registry)
        && parents.get(registry) instanceof Collection<?> all
        && !all.isEmpty();
  }

  /** The registries that a composite passes its meters to, at any depth; null for any other. */
  @Nullable List<Object> leaves(Object registry) throws ReflectiveOperationException {
    if (!composite.isInstance(registry)) {
      return null;
    }
    // The set is replaced, never changed, so it is safe to read. It is null early in construction.
    return leaves.get(registry) instanceof Collection<?> all ? List.copyOf(all) : List.of();
  }

  private Object register(Object builder, String description, List<String> tags, Object registry)
      throws ReflectiveOperationException {
    Class<?> type = builder.getClass();
    type.getMethod("description", String.class).invoke(builder, description);
    type.getMethod("tags", String[].class).invoke(builder, (Object) tags.toArray(String[]::new));
    return type.getMethod("register", base).invoke(builder, registry);
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName(base.getPackageName() + "." + name, false, base.getClassLoader());
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Member.open(type);
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
