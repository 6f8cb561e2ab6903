package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.library.Member;
import org.jspecify.annotations.Nullable;

/**
 * Finds a library's classes from one of its objects, which may be of a subclass or a shaded copy.
 */
final class Kin {
  private Kin() {}

  /** The object's class or superclass of that simple name. */
  static @Nullable Class<?> ancestor(Object object, String simpleName) {
    Class<?> type = object.getClass();
    while (type != null && !type.getSimpleName().equals(simpleName)) {
      type = type.getSuperclass();
    }
    return type;
  }

  /** Makes an exception whose class is in the same package as one of the object's ancestors. */
  static Exception exception(
      Object object, String ancestor, String simpleName, @Nullable String message)
      throws ReflectiveOperationException {
    Class<?> type = neighbour(object, ancestor, simpleName);
    return (Exception) type.getConstructor(String.class).newInstance(message);
  }

  /** A class in the same package as one of the object's ancestors. */
  static Class<?> neighbour(Object object, String ancestor, String simpleName)
      throws ClassNotFoundException {
    Class<?> known = requireNonNull(ancestor(object, ancestor));
    Class<?> type =
        Class.forName(known.getPackageName() + "." + simpleName, true, known.getClassLoader());
    Member.open(type);
    return type;
  }
}
