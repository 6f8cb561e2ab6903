package dev.sluice.bridge;

import dev.sluice.library.Hook;
import dev.sluice.library.Plan;
import dev.sluice.library.Selector;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.AsmVisitorWrapper;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.MethodGraph;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.bytecode.constant.ClassConstant;
import net.bytebuddy.implementation.bytecode.member.MethodVariableAccess;
import net.bytebuddy.pool.TypePool;

/** Copies the templates into a class's methods. Adds no field or method, and loads no class. */
public final class Weaver {
  private final ByteBuddy byteBuddy =
      new ByteBuddy(ClassFileVersion.JAVA_V17)
          .with(TypeValidation.DISABLED)
          .with(MethodGraph.Compiler.ForDeclaredMethods.INSTANCE)
          .with(Implementation.Context.Disabled.Factory.INSTANCE);

  // Parsing a template is dear, so each is parsed once and told the hook method by method.
  private final Advice around = advice(Templates.Around.class);
  private final Advice after = advice(Templates.After.class);
  private int hookNumber;

  /** The numbers are those that {@link Bridge#add} gave the hooks. */
  public synchronized byte[] weave(
      String className,
      byte[] original,
      List<Plan.Site> sites,
      ToIntFunction<BiFunction<?, ?, ?>> numbers) {
    ClassFileLocator bytes = ClassFileLocator.Simple.of(className, original);
    TypePool pool = new OneClassPool(className, bytes);
    AsmVisitorWrapper.ForDeclaredMethods.MethodVisitorWrapper hooks =
        (type, method, code, context, types, writerFlags, readerFlags) -> {
          BiFunction<?, ?, ?> hook = hookOf(method, sites).orElseThrow();
          hookNumber = numbers.applyAsInt(hook);
          Advice advice = hook instanceof Hook.Around ? around : after;
          return advice.wrap(type, method, code, context, types, writerFlags, readerFlags);
        };
    return byteBuddy
        .decorate(pool.describe(className).resolve(), bytes)
        .visit(
            new AsmVisitorWrapper.ForDeclaredMethods()
                .invokable(method -> hookOf(method, sites).isPresent(), hooks))
        .make(pool)
        .getBytes();
  }

  private static Optional<BiFunction<?, ?, ?>> hookOf(
      MethodDescription method, List<Plan.Site> sites) {
    for (Plan.Site site : sites) {
      for (Selector selector : site.methods()) {
        if (!method.isBridge()
            && selector.matches(method.getInternalName(), method.getDescriptor())) {
          return Optional.of(site.hook());
        }
      }
    }
    return Optional.empty();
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

  /**
   * Describes the class being woven from the bytes handed in, which hold other agents' changes, and
   * every other class by its name alone. So weaving never calls the application's loaders.
   */
  private static final class OneClassPool extends TypePool.Default {
    private final String className;

    OneClassPool(String className, ClassFileLocator bytes) {
      super(new CacheProvider.Simple(), bytes, ReaderMode.FAST);
      this.className = className;
    }

    @Override
    protected Resolution doDescribe(String name) {
      if (name.equals(className)) {
        return super.doDescribe(name);
      }
      TypeDescription object = TypeDescription.ForLoadedType.of(Object.class);
      return new Resolution.Simple(
          name.equals(object.getName())
              ? object
              : new TypeDescription.Latent(name, Modifier.PUBLIC, object.asGenericType()));
    }
  }
}
