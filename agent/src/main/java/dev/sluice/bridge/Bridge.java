package dev.sluice.bridge;

import dev.sluice.library.Member;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.function.BiFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * The only thing that woven code can see of Sluice: one class with one field, a table of hooks.
 *
 * <p>It is defined in {@code java.lang}, because every class loader delegates that package and
 * every module reads it, and because, unlike extending the boot class path, that draws no warning
 * and keeps class data sharing. No compiler takes source for that package, so it is generated.
 */
public final class Bridge {
  static final String CLASS = "java/lang/SluiceHooks";
  static final String TABLE = "hooks";
  static final String TABLE_TYPE = "[Ljava/util/function/BiFunction;";

  private final Field field;
  private BiFunction<?, ?, ?>[] hooks = new BiFunction<?, ?, ?>[0];

  public Bridge() {
    ClassWriter writer = new ClassWriter(0);
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL | Opcodes.ACC_SUPER;
    writer.visit(Opcodes.V17, access, CLASS, null, "java/lang/Object", null);
    writer.visitField(
        Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_VOLATILE,
        TABLE,
        TABLE_TYPE,
        null,
        null);
    Member.open(Object.class);
    try {
      field =
          MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup())
              .defineClass(writer.toByteArray())
              .getField(TABLE);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the hook's number in the table. */
  public synchronized int add(BiFunction<?, ?, ?> hook) {
    publish(hooks.length, hook);
    return hooks.length - 1;
  }

  /** Makes the code that calls a hook behave as if it had not been woven. */
  public synchronized void silence(int number) {
    publish(number, (self, arguments) -> null);
  }

  private void publish(int number, BiFunction<?, ?, ?> hook) {
    hooks = Arrays.copyOf(hooks, Math.max(hooks.length, number + 1));
    hooks[number] = hook;
    try {
      field.set(null, hooks);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
