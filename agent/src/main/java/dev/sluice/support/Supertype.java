package dev.sluice.support;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@code instanceof} test by simple name, which holds in any loader and for a shaded copy. */
public final class Supertype {
  private final List<String> names;
  private final ClassValue<Boolean> answers =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return matches(type);
        }
      };

  /** Stands for any class or interface with one of these names. */
  public Supertype(String... simpleNames) {
    names = List.of(simpleNames);
  }

  public boolean isOf(@Nullable Object object) {
    return object != null && answers.get(object.getClass());
  }

  private boolean matches(Class<?> type) {
    String name = type.getName();
    int start = Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1;
    if (names.contains(name.substring(start))) {
      return true;
    }
    for (Class<?> implemented : type.getInterfaces()) {
      if (matches(implemented)) {
        return true;
      }
    }
    return type.getSuperclass() != null && matches(type.getSuperclass());
  }
}
