package dev.sluice.http.apache;

import dev.sluice.library.Member;
import dev.sluice.support.Supertype;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A manager's method for requesting a lease, as it is without its hook. The hook skips the method,
 * and it is called this way once the call has been admitted. A subclass's override has run by then,
 * and does not run again.
 */
final class Original {
  private static final Pattern MANAGER =
      Pattern.compile(
          ".*\\.impl\\.(nio\\.)?(conn|io|nio)\\."
              + "(Pooling(Http|NHttp|Async)|BasicHttp)ClientConnectionManager");

  private static final Supertype POOLING =
      new Supertype(
          "PoolingHttpClientConnectionManager",
          "PoolingNHttpClientConnectionManager",
          "PoolingAsyncClientConnectionManager");

  private static final ThreadLocal<@Nullable Object> PASSING = new ThreadLocal<>();

  private record Found(MethodType type, MethodHandle spread) {}

  private final ClassValue<Found> found;

  Original(String name, int parameters) {
    found =
        new ClassValue<>() {
          @Override
          protected Found computeValue(Class<?> type) {
            return find(managerClass(type), name, parameters);
          }
        };
  }

  /** The library's own class, of which the application's manager may be a subclass. */
  static Class<?> managerClass(Class<?> type) {
    Class<?> known = type;
    for (Class<?> above = type; above != null; above = above.getSuperclass()) {
      known = MANAGER.matcher(above.getName()).matches() ? above : known;
    }
    return known;
  }

  static boolean isPooling(Object manager) {
    return POOLING.isOf(manager);
  }

  /** True, once, in the hook of a method that {@link #call} has called. */
  static boolean isPassing(Object manager) {
    boolean passing = PASSING.get() == manager;
    if (passing) {
      PASSING.set(null);
    }
    return passing;
  }

  /** The method's own, without the receiver. */
  MethodType type(Object manager) {
    return found.get(manager.getClass()).type;
  }

  Object call(Object manager, @Nullable Object[] arguments) throws Throwable {
    PASSING.set(manager);
    try {
      return (Object) found.get(manager.getClass()).spread.invokeExact(manager, arguments);
    } finally {
      PASSING.remove();
    }
  }

  private static Found find(Class<?> type, String name, int parameters) {
    Method method =
        Arrays.stream(type.getDeclaredMethods())
            .filter(each -> each.getName().equals(name) && each.getParameterCount() == parameters)
            .findFirst()
            .orElseThrow();
    Member.open(type);
    try {
      MethodHandle handle =
          MethodHandles.privateLookupIn(type, MethodHandles.lookup())
              .unreflectSpecial(method, type);
      return new Found(
          handle.type().dropParameterTypes(0, 1),
          handle.asType(handle.type().generic()).asSpreader(Object[].class, parameters));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
