package dev.sluice.bridge;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * What both shapes of woven code share. That code names only the bridge, types of {@code java.base}
 * and types in the method's own descriptor, and uses nothing that an old class file cannot hold.
 *
 * <p>Code that is added goes straight to {@code mv}; the method's own goes through the superclass,
 * which renumbers its locals around the new ones.
 */
abstract class WovenCode extends GeneratorAdapter {
  static final int NO_HOOK = -1;
  static final Type OBJECT = Type.getObjectType("java/lang/Object");

  /** The most that added code puts on the operand stack. */
  private static final int EXTRA_STACK = 8;

  /** The method being woven, and the class file that it is in. */
  record Target(String owner, int majorVersion, int access, String name, String descriptor) {}

  final Target target;
  final Type result;

  /** A copy of the receiver, since an optimizer may have reused its local for something else. */
  private int self;

  WovenCode(MethodVisitor writer, Target target) {
    super(Opcodes.ASM9, writer, target.access, target.name, target.descriptor);
    this.target = target;
    result = getReturnType();
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (isConstructor()) {
      return; // Its receiver is no object yet and cannot be copied into one, so local 0 must do.
    }
    self = newLocal(OBJECT);
    if ((target.access & Opcodes.ACC_STATIC) == 0) {
      loadThis();
    } else if (target.majorVersion >= Opcodes.V1_5) {
      push(Type.getObjectType(target.owner));
    } else {
      push(target.owner.replace('/', '.'));
      callStatic("java/lang/Class", "forName", "(Ljava/lang/String;)Ljava/lang/Class;");
    }
    storeLocal(self);
  }

  @Override
  public void visitVarInsn(int opcode, int local) {
    if (local == 0 && opcode >= Opcodes.ISTORE && isConstructor()) {
      throw new IllegalStateException(target.owner + " has a constructor that overwrites this");
    }
    super.visitVarInsn(opcode, local);
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    super.visitMaxs(stack + EXTRA_STACK, locals);
  }

  static boolean isReturn(int opcode) {
    return opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
  }

  final boolean isConstructor() {
    return target.name.equals("<init>");
  }

  private void loadSelf() {
    mv.visitVarInsn(Opcodes.ALOAD, self);
  }

  /**
   * Calls a hook with the receiver and what is on top of the stack, and leaves its answer there.
   * Each woven method does so from a call site of its own, so the JIT can inline the hook.
   */
  final void callHook(int number) {
    mv.visitFieldInsn(Opcodes.GETSTATIC, Bridge.CLASS, Bridge.TABLE, Bridge.TABLE_TYPE);
    push(number);
    mv.visitInsn(Opcodes.AALOAD);
    swap();
    loadSelf();
    swap();
    apply();
  }

  /** Takes a {@code BiFunction} and its two arguments from the stack, and leaves its answer. */
  final void apply() {
    mv.visitMethodInsn(
        Opcodes.INVOKEINTERFACE,
        "java/util/function/BiFunction",
        "apply",
        "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
        true);
  }

  /** A handle that died during a call on it would pass for a leak. */
  final void keepSelfAlive() {
    loadSelf();
    callStatic("java/lang/ref/Reference", "reachabilityFence", "(Ljava/lang/Object;)V");
  }

  private void callStatic(String owner, String name, String descriptor) {
    mv.visitMethodInsn(Opcodes.INVOKESTATIC, owner, name, descriptor, false);
  }
}
