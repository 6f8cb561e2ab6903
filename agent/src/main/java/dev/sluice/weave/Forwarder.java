package dev.sluice.weave;

import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * A companion for a class from before Java 7, whose file cannot hold an {@code invokedynamic}. Each
 * that advice adds becomes a static call to the companion, which makes it instead.
 */
final class Forwarder {
  final String name;
  private final ClassWriter writer = new ClassWriter(0);
  private int methods;

  Forwarder(String oldClass) {
    name = oldClass + "$Sluice";
    int access = Opcodes.ACC_FINAL | Opcodes.ACC_SUPER | Opcodes.ACC_SYNTHETIC;
    writer.visit(Opcodes.V17, access, name, null, "java/lang/Object", null);
  }

  /** Writes a static method that passes its arguments to an {@code invokedynamic}. */
  static void writeBody(
      MethodVisitor code, String name, String descriptor, Handle bootstrap, Object... constants) {
    code.visitCode();
    int slot = 0;
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
      slot += parameter.getSize();
    }
    code.visitInvokeDynamicInsn(name, descriptor, bootstrap, constants);
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    code.visitMaxs(Math.max(slot, 2), slot);
    code.visitEnd();
  }

  MethodVisitor divert(MethodVisitor code) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitInvokeDynamicInsn(
          String called, String descriptor, Handle bootstrap, Object... constants) {
        String method = called + methods++;
        MethodVisitor body = writer.visitMethod(Opcodes.ACC_STATIC, method, descriptor, null, null);
        writeBody(body, called, descriptor, bootstrap, constants);
        super.visitMethodInsn(Opcodes.INVOKESTATIC, name, method, descriptor, false);
      }
    };
  }

  /** Null if nothing was diverted. */
  byte @Nullable [] toClassFile() {
    return methods == 0 ? null : writer.toByteArray();
  }
}
