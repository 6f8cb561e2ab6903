package dev.sluice.bridge;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts {@code hook.apply(self, result)} before each return. The hook throws nothing. */
final class AfterCode extends WovenCode {
  private final int hook;

  AfterCode(MethodVisitor writer, Target target, int hook) {
    super(writer, target);
    this.hook = hook;
  }

  @Override
  public void visitInsn(int opcode) {
    if (isReturn(opcode)) {
      if (result.getSize() > 0) {
        mv.visitInsn(result.getSize() == 1 ? Opcodes.DUP : Opcodes.DUP2);
      }
      valueOf(result);
      callHook(hook);
      pop();
      keepSelfAlive();
    }
    super.visitInsn(opcode);
  }
}
