package app.pools;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;

/** Reaches into the agent, for faults that no program can cause and state that none can see. */
final class Inside {
  private Inside() {}

  /** Runs a step that no hook sees. No other thread may be using a pool meanwhile. */
  static <T> T unseen(Callable<T> step) throws Exception {
    Field table = table();
    Object[] hooks = (Object[]) table.get(null);
    Object[] silent = hooks.clone();
    Arrays.fill(silent, (BiFunction<Object, Object, Object>) (self, arguments) -> null);
    table.set(null, silent);
    try {
      return step.call();
    } finally {
      table.set(null, hooks);
    }
  }

  /** The resource of the one pool that is open. */
  static Object pool() throws Exception {
    for (Object hook : (Object[]) table().get(null)) {
      for (Field captured : hook.getClass().getDeclaredFields()) {
        if (captured.getType().getSimpleName().equals("PoolGuard")) {
          Object resources = read(read(hook, captured.getName()), "resources");
          return ((Collection<?>) call(resources, "all")).iterator().next();
        }
      }
    }
    throw new IllegalStateException("no pool is guarded");
  }

  static Object call(Object target, String method) throws Exception {
    return target.getClass().getMethod(method).invoke(target);
  }

  private static Object read(Object target, String name) throws Exception {
    Field field = target.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(target);
  }

  private static Field table() throws Exception {
    return Class.forName("java.lang.SluiceBridge").getField("hooks");
  }
}
