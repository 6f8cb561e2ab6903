package dev.sluice.bridge;

import dev.sluice.library.Hook;
import dev.sluice.library.Plan;
import dev.sluice.library.Selector;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.scaffold.TypeInitializer;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.Implementation.Context.FrameGeneration;
import net.bytebuddy.implementation.auxiliary.AuxiliaryType;
import net.bytebuddy.implementation.bytecode.constant.ClassConstant;
import net.bytebuddy.implementation.bytecode.member.MethodVariableAccess;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.pool.TypePool;
import net.bytebuddy.utility.OpenedClassReader;
import org.jspecify.annotations.Nullable;

/**
 * Copies the templates into a class's methods. Adds no field or method, and loads no class of the
 * application.
 *
 * <p>It applies {@link Advice} to the class file directly. Byte Buddy's type builder would do the
 * same, after loading some hundreds more classes while the application waits.
 */
public final class Weaver {
  private static final int NO_CODE_OF_ITS_OWN =
      Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE;

  private static @Nullable Weaver instance;

  // Parsing a template is dear, so each is parsed once and told the hook method by method.
  private final Advice around = advice(Templates.Around.class);
  private final Advice after = advice(Templates.After.class);
  private int hookNumber;

  private Weaver() {}

  /** The numbers are those that {@link Bridge#add} gave the hooks. */
  public static synchronized byte[] weave(
      byte[] original, List<Plan.Site> sites, ToIntFunction<BiFunction<?, ?, ?>> numbers) {
    if (instance == null) {
      instance = new Weaver();
    }
    ClassReader reader = OpenedClassReader.of(original, true);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(instance.new Pass(reader, writer, sites, numbers), 0);
    return writer.toByteArray();
  }

  private Advice advice(Class<?> template) {
    return Advice.withCustomMapping()
        .bind(
            Templates.TheHook.class,
            (Advice.OffsetMapping)
                (type, method, assigner, arguments, sort) ->
                    new Advice.OffsetMapping.Target.ForStackManipulation(Bridge.load(hookNumber)))
        .bind(
            Templates.Self.class,
            (Advice.OffsetMapping)
                (type, method, assigner, arguments, sort) ->
                    new Advice.OffsetMapping.Target.ForStackManipulation(
                        method.isStatic()
                            ? ClassConstant.of(type)
                            : MethodVariableAccess.loadThis()))
        .to(template);
  }

  /** One class's weaving. Methods without a hook are copied unread. */
  private final class Pass extends ClassVisitor {
    private static final int MAJOR_VERSION_OFFSET = 6;

    private final List<Plan.Site> sites;
    private final ToIntFunction<BiFunction<?, ?, ?>> numbers;
    private final TypeDescription type;
    private final Implementation.Context context;

    Pass(
        ClassReader reader,
        ClassWriter writer,
        List<Plan.Site> sites,
        ToIntFunction<BiFunction<?, ?, ?>> numbers) {
      super(OpenedClassReader.ASM_API, writer);
      this.sites = sites;
      this.numbers = numbers;
      type = Descriptions.type(Type.getObjectType(reader.getClassName()));
      ClassFileVersion version =
          ClassFileVersion.ofMinorMajor(reader.readUnsignedShort(MAJOR_VERSION_OFFSET));
      context =
          Implementation.Context.Disabled.Factory.INSTANCE.make(
              type,
              new AuxiliaryType.NamingStrategy.Suffixing("unused"),
              TypeInitializer.None.INSTANCE,
              version,
              version,
              version.isAtLeast(ClassFileVersion.JAVA_V6)
                  ? FrameGeneration.GENERATE
                  : FrameGeneration.DISABLED);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
      BiFunction<?, ?, ?> hook =
          (access & NO_CODE_OF_ITS_OWN) == 0 ? hookOf(name, descriptor) : null;
      if (hook == null) {
        return code;
      }
      hookNumber = numbers.applyAsInt(hook);
      MethodDescription method = Descriptions.method(type, access, name, descriptor);
      Advice advice = hook instanceof Hook.Around ? around : after;
      return advice.wrap(type, method, code, context, TypePool.Empty.INSTANCE, 0, 0);
    }

    private @Nullable BiFunction<?, ?, ?> hookOf(String name, String descriptor) {
      for (Plan.Site site : sites) {
        for (Selector selector : site.methods()) {
          if (selector.matches(name, descriptor)) {
            return site.hook();
          }
        }
      }
      return null;
    }
  }
}
