package dev.sluice.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.JSR;
import static org.objectweb.asm.Opcodes.RET;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;
import static org.objectweb.asm.Opcodes.V1_4;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Weaves what today's javac never writes, but other compilers, optimizers and JDKs do. */
class ForeignClassesTest {
  private final List<Object> seen = new ArrayList<>();
  private final Plan.Type around =
      new Plan()
          .type("Foreign")
          .around((self, arguments) -> Hook.Exit.always(() -> seen.add(self)), "run");
  private final Plan.Type after =
      new Plan().type("Foreign").after((self, none) -> seen.add(self), "*");

  @ParameterizedTest
  @ValueSource(strings = {"V", "I", "J"})
  void returnMayLeaveOperandsOnTheStack(String type) throws Exception {
    Object result = type.equals("V") ? null : type.equals("I") ? (Object) 4 : (Object) 4L;
    byte[] file =
        foreign(
            V17,
            0,
            "()" + type,
            code -> {
              List.of(1, 2L, "three", 4.0, 5F).forEach(code::visitLdcInsn);
              if (result != null) {
                code.visitLdcInsn(result);
              }
              code.visitInsn(Type.getType(type).getOpcode(IRETURN));
            });
    Object foreign = instance(around, file);
    assertThat(run(foreign)).isEqualTo(result);
    assertThat(seen).containsExactly(foreign);
  }

  @Test
  void methodMayReuseItsReceiversLocal() throws Exception {
    byte[] file =
        foreign(
            V17,
            0,
            "()V",
            code -> {
              code.visitInsn(ICONST_0);
              code.visitVarInsn(ISTORE, 0);
              code.visitInsn(RETURN);
            });
    Object first = instance(around, file);
    run(first);
    Object second = instance(after, file);
    run(second);
    assertThat(seen).containsExactly(first, second, second);
  }

  @Test
  void constructorThatReusesItsReceiversLocalIsRefusedAndNotBroken() {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(V17, ACC_PUBLIC, "Foreign", null, "java/lang/Object", null);
    MethodVisitor code = constructor(writer);
    code.visitInsn(ACONST_NULL);
    code.visitVarInsn(ASTORE, 0);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    assertThatThrownBy(() -> new Loom(after).weave(writer.toByteArray()))
        .hasMessageContaining("overwrites this");
  }

  @Test
  void oldClassMayHaveSubroutinesAndNoClassConstants() throws Exception {
    byte[] file =
        foreign(
            V1_4,
            ACC_STATIC,
            "()I",
            code -> {
              Label subroutine = new Label();
              code.visitJumpInsn(JSR, subroutine);
              code.visitLdcInsn(4);
              code.visitInsn(IRETURN);
              code.visitLabel(subroutine);
              code.visitVarInsn(ASTORE, 0);
              code.visitVarInsn(RET, 0);
            });
    Object foreign = instance(around, file);
    assertThat(run(foreign)).isEqualTo(4);
    assertThat(seen).containsExactly(foreign.getClass());
  }

  @Test
  void classOfAFutureJdkIsWovenAndKeepsItsVersion() {
    int majorVersion = 7;
    byte[] file = foreign(V17, 0, "()V", code -> code.visitInsn(RETURN));
    Loom loom = new Loom(around);
    byte[] expected = loom.weave(file);
    file[majorVersion] = 120;
    expected[majorVersion] = 120;
    assertThat(loom.weave(file)).isEqualTo(expected).isNotEqualTo(file);
  }

  private static byte[] foreign(
      int version, int access, String descriptor, Consumer<MethodVisitor> body) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(version, ACC_PUBLIC, "Foreign", null, "java/lang/Object", null);
    MethodVisitor code = constructor(writer);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    code = writer.visitMethod(access, "run", descriptor, null, null);
    body.accept(code);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  private static MethodVisitor constructor(ClassWriter writer) {
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    return code;
  }

  private static Object instance(Plan.Type plan, byte[] file) throws Exception {
    return new Loom(plan).define(file).getConstructor().newInstance();
  }

  private static Object run(Object foreign) throws Exception {
    return Member.method("run", 0).call(foreign);
  }
}
