package dev.sluice.weave;

import java.io.IOException;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Objects;
import java.util.function.Function;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.SimpleRemapper;
import org.jspecify.annotations.Nullable;

/** Puts {@link dev.sluice.bridge.SluiceBridge} into {@code java.lang}, where no compiler would. */
final class Bridge {
  private static final String SOURCE = "dev/sluice/bridge/SluiceBridge";
  private static final String TARGET = "java/lang/SluiceBridge";

  private static volatile @Nullable Class<?> defined;

  private Bridge() {}

  /** Needs {@code java.lang} to be open to the agent. */
  static synchronized void install(Function<Object[], CallSite> linker)
      throws IOException, ReflectiveOperationException {
    Class<?> bridge = defined;
    if (bridge == null) {
      ClassWriter writer = new ClassWriter(0);
      SimpleRemapper rename = new SimpleRemapper(Opcodes.ASM9, SOURCE, TARGET);
      ClassFiles.open(ClassFiles.own(SOURCE)).accept(new ClassRemapper(writer, rename), 0);
      bridge =
          MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup())
              .defineClass(writer.toByteArray());
      defined = bridge;
    }
    bridge.getField("linker").set(null, linker);
  }

  static MethodDescription.InDefinedShape link() {
    return method("link", MethodHandles.Lookup.class, String.class, MethodType.class, String.class);
  }

  static MethodDescription.InDefinedShape replace() {
    return method("replace", Object.class, Object.class);
  }

  private static MethodDescription.InDefinedShape method(String name, Class<?>... parameters) {
    try {
      return new MethodDescription.ForLoadedMethod(
          Objects.requireNonNull(defined).getMethod(name, parameters));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
