package dev.sluice.library;

import static java.lang.invoke.MethodType.methodType;

import dev.sluice.support.Faults;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a field that is read often through a call site, which the JIT compiles to a plain read.
 * Reflection takes a dozen dependent loads, and in a real service most of them miss the cache.
 */
final class DirectReads extends MutableCallSite {
  /** The answer for an object of a class that has no direct read. */
  static final Object UNKNOWN = new Object();

  /** The same for a long. A field that really holds it is read by reflection. */
  static final long UNKNOWN_LONG = Long.MIN_VALUE;

  /** Making the handles takes milliseconds, which is what this many reflective reads take. */
  static final int WORTH_IT_AFTER = 20_000;

  private static final int MOST_CLASSES = 4;

  /** Marks a site with no class yet. Then it is not called, as a first call is dear too. */
  private static final MethodHandle NONE = own("unknown", Object.class, Object.class);

  private static final MethodHandle NO_LONG = own("unknownLong", long.class, Object.class);

  private final Set<Class<?>> classes = new HashSet<>();

  /** Racy on purpose. It stops changing once no class can be added. */
  private int slowReads;

  private DirectReads(MethodHandle none) {
    super(none);
  }

  static DirectReads ofObjects() {
    return new DirectReads(NONE);
  }

  static DirectReads ofLongs() {
    return new DirectReads(NO_LONG);
  }

  long readLong(Object target) {
    MethodHandle reader = getTarget();
    try {
      return reader == NO_LONG ? UNKNOWN_LONG : (long) reader.invokeExact(target);
    } catch (Throwable impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  @Nullable Object read(Object target) {
    MethodHandle reader = getTarget();
    try {
      return reader == NONE ? UNKNOWN : (Object) reader.invokeExact(target);
    } catch (Throwable impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Counts a read that had to use reflection. */
  void noteSlowRead(Class<?> type, Field field) {
    if (slowReads < MOST_CLASSES * WORTH_IT_AFTER && ++slowReads % WORTH_IT_AFTER == 0) {
      try {
        add(type, field);
      } catch (IllegalAccessException | RuntimeException | Error fault) {
        Faults.report(fault); // Reflection goes on working.
      }
    }
  }

  private synchronized void add(Class<?> type, Field field) throws IllegalAccessException {
    if (isPermanent(type) && !Modifier.isStatic(field.getModifiers()) && classes.add(type)) {
      setTarget(
          MethodHandles.guardWithTest(
              own("isExactly", boolean.class, Class.class, Object.class).bindTo(type),
              MethodHandles.lookup().unreflectGetter(field).asType(type()),
              getTarget()));
    }
  }

  /** The site keeps its classes for good, which must not stop an application being undeployed. */
  private static boolean isPermanent(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return !type.isHidden()
        && (loader == null
            || loader == ClassLoader.getPlatformClassLoader()
            || loader == ClassLoader.getSystemClassLoader());
  }

  private static MethodHandle own(String name, Class<?> result, Class<?>... parameters) {
    try {
      return MethodHandles.lookup()
          .findStatic(DirectReads.class, name, methodType(result, parameters));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("unused") // By name.
  private static boolean isExactly(Class<?> type, Object target) {
    return target.getClass() == type;
  }

  @SuppressWarnings("unused") // By name.
  private static Object unknown(Object target) {
    return UNKNOWN;
  }

  @SuppressWarnings("unused") // By name.
  private static long unknownLong(Object target) {
    return UNKNOWN_LONG;
  }
}
