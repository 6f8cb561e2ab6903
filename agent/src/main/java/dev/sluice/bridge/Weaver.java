package dev.sluice.bridge;

import dev.sluice.library.Plan;
import dev.sluice.library.Selector;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Puts calls to hooks into a class's methods. Adds no field or method, and loads no class of the
 * application. Methods without a hook are copied unread.
 *
 * <p>There are only two shapes of woven code, {@link AroundCode} and {@link AfterCode}, so they are
 * written with ASM. An advice library would alone take longer to load than all of Sluice may.
 */
public final class Weaver extends ClassVisitor {
  private static final int NO_CODE_OF_ITS_OWN =
      Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE;

  private final List<Plan.Site> sites;
  private final Map<BiFunction<?, ?, ?>, Integer> numbers;
  private String owner = "";
  private int majorVersion;

  private Weaver(
      ClassWriter writer, List<Plan.Site> sites, Map<BiFunction<?, ?, ?>, Integer> numbers) {
    super(Opcodes.ASM9, writer);
    this.sites = sites;
    this.numbers = numbers;
  }

  /** The numbers are those that {@link Bridge#add} gave the hooks. */
  public static byte[] weave(
      byte[] original, List<Plan.Site> sites, Map<BiFunction<?, ?, ?>, Integer> numbers) {
    ClassReader reader = ClassFiles.open(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new Weaver(writer, sites, numbers), ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] faces) {
    owner = name;
    majorVersion = version & 0xFFFF;
    super.visit(version, access, name, signature, parent, faces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
    Plan.Site site = (access & NO_CODE_OF_ITS_OWN) == 0 ? siteOf(name, descriptor) : null;
    if (site == null) {
      return code;
    }
    WovenCode.Target target = new WovenCode.Target(owner, majorVersion, access, name, descriptor);
    return site.after() != null
        ? new AfterCode(code, target, numberOf(site.after()))
        : AroundCode.weaving(code, target, numberOf(site.before()), numberOf(site.around()));
  }

  private Plan.@Nullable Site siteOf(String name, String descriptor) {
    String member = name + descriptor;
    for (Plan.Site site : sites) {
      for (Selector selector : site.methods()) {
        if (selector.matches(name, member)) {
          return site;
        }
      }
    }
    return null;
  }

  private int numberOf(@Nullable BiFunction<?, ?, ?> hook) {
    return hook == null ? WovenCode.NO_HOOK : Objects.requireNonNull(numbers.get(hook));
  }
}
