package dev.sluice.library;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reflection on a library's objects by member name, whatever the member's access and the object's
 * class loader or module. What it finds is kept with the class, so it keeps no loader alive.
 */
public final class Member {
  private static volatile @Nullable Instrumentation instrumentation;

  private Member() {}

  /** Lets reflection open a named module's package, to the agent's module only. */
  public static void openModulesWith(Instrumentation agent) {
    instrumentation = agent;
  }

  public static Field field(String name) {
    return new Field(new FieldFinder(name), DirectReads.ofObjects());
  }

  public static LongField longField(String name) {
    return new LongField(new FieldFinder(name), DirectReads.ofLongs());
  }

  /** The method of that name with that many parameters; there must be only one in its class. */
  public static Method method(String name, int parameters) {
    return new Method(name, method -> method.getParameterCount() == parameters);
  }

  /** One of several overloads, picked by the simple names of its parameter types. */
  public static Method overload(String name, String... parameterTypes) {
    List<String> wanted = List.of(parameterTypes);
    return new Method(
        name,
        method ->
            Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .toList()
                .equals(wanted));
  }

  /** Opens the package of a class to the agent, if it is not open yet. */
  public static void open(Class<?> type) {
    Module agent = Member.class.getModule();
    Module module = type.getModule();
    String name = type.getPackageName();
    if (instrumentation != null && !module.isOpen(name, agent)) {
      instrumentation.redefineModule(
          module, Set.of(), Map.of(), Map.of(name, Set.of(agent)), Set.of(), Map.of());
    }
  }

  /** Finds a member in a class or the nearest supertype that has it. */
  abstract static class Finder<M extends AccessibleObject> extends ClassValue<M> {
    final String name;

    private final ClassValue<Boolean> presence =
        new ClassValue<>() {
          @Override
          protected Boolean computeValue(Class<?> start) {
            return lineage(start).stream().anyMatch(type -> declaredIn(type) != null);
          }
        };

    Finder(String name) {
      this.name = name;
    }

    abstract @Nullable M declaredIn(Class<?> type);

    @Override
    protected M computeValue(Class<?> start) {
      for (Class<?> type : lineage(start)) {
        M member = declaredIn(type);
        if (member != null) {
          if (!member.trySetAccessible()) {
            open(type);
            member.setAccessible(true);
          }
          return member;
        }
      }
      throw new IllegalStateException(start.getName() + " has no " + name);
    }

    /** Superclasses first, then their interfaces, which may hold a default method. */
    private static List<Class<?>> lineage(Class<?> start) {
      List<Class<?>> types = new ArrayList<>();
      for (Class<?> type = start; type != null; type = type.getSuperclass()) {
        types.add(type);
      }
      for (int i = 0; i < types.size(); i++) {
        types.addAll(List.of(types.get(i).getInterfaces()));
      }
      return types;
    }

    boolean finds(Object target) {
      return presence.get(classOf(target));
    }

    M of(Object target) {
      return get(classOf(target));
    }

    /** A class stands for itself, so that static members can be reached. */
    private static Class<?> classOf(Object target) {
      return target instanceof Class<?> type ? type : target.getClass();
    }
  }

  private static final class FieldFinder extends Finder<java.lang.reflect.Field> {
    FieldFinder(String name) {
      super(name);
    }

    @Override
    java.lang.reflect.@Nullable Field declaredIn(Class<?> type) {
      try {
        return type.getDeclaredField(name);
      } catch (NoSuchFieldException inherited) {
        return null;
      }
    }
  }

  /**
   * A field. For a static one, the target is the class or any instance. Keep it in a static final
   * field: it is a record so that the JIT then takes its parts for constants too.
   */
  public record Field(Finder<java.lang.reflect.Field> finder, DirectReads direct) {
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object find(Object target) {
      Object value = direct.read(target);
      return value != DirectReads.UNKNOWN ? value : reflect(target);
    }

    private @Nullable Object reflect(Object target) {
      java.lang.reflect.Field field = finder.of(target);
      direct.noteSlowRead(target.getClass(), field);
      try {
        return field.get(target);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }

    /** Whether the object's class has this field. */
    public boolean isIn(Object target) {
      return finder.finds(target);
    }

    public void set(Object target, Object value) {
      try {
        finder.of(target).set(target, value);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }

    /** For a field that is never null. */
    public Object get(Object target) {
      return Objects.requireNonNull(find(target));
    }
  }

  /** As {@link Field}, for a long that is read too often to be boxed. */
  public record LongField(Finder<java.lang.reflect.Field> finder, DirectReads direct) {
    public long get(Object target) {
      long value = direct.readLong(target);
      return value != DirectReads.UNKNOWN_LONG ? value : reflect(target);
    }

    private long reflect(Object target) {
      java.lang.reflect.Field field = finder.of(target);
      direct.noteSlowRead(target.getClass(), field);
      try {
        return field.getLong(target);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** A method. For a static one, the target is the class or any instance. */
  public static final class Method {
    private final Finder<java.lang.reflect.Method> finder;

    private Method(String name, Predicate<java.lang.reflect.Method> fits) {
      finder =
          new Finder<>(name) {
            @Override
            java.lang.reflect.@Nullable Method declaredIn(Class<?> type) {
              for (java.lang.reflect.Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && !method.isBridge() && fits.test(method)) {
                  return method;
                }
              }
              return null;
            }
          };
    }

    /** Whether the object's class has this method. */
    public boolean isIn(Object target) {
      return finder.finds(target);
    }

    /** Throws what the method throws. */
    public @Nullable Object call(Object target, @Nullable Object... arguments) throws Exception {
      try {
        return finder.of(target).invoke(target, arguments);
      } catch (InvocationTargetException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof Exception thrown ? thrown : e;
      }
    }

    /** For a method that neither fails nor returns null. */
    public Object get(Object target, @Nullable Object... arguments) {
      try {
        return Objects.requireNonNull(finder.of(target).invoke(target, arguments));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    /** For a method that does not fail, and is called only for its effect. */
    public void run(Object target, @Nullable Object... arguments) {
      try {
        finder.of(target).invoke(target, arguments);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    /** The declared type of a parameter. */
    public Class<?> parameterType(Object target, int index) {
      return finder.of(target).getParameterTypes()[index];
    }
  }
}
