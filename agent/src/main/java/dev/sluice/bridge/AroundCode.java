package dev.sluice.bridge;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AnalyzerAdapter;

/**
 * Wraps a method's body as follows, leaving out the call of a hook that it does not have.
 *
 * <pre>{@code
 * exit = before.apply(self, null);
 * if (exit == null) exit = around.apply(self, arguments); // Then copied back to the parameters.
 * if (!(exit instanceof Runnable)) {
 *   try { result = body; } catch (Throwable t) { thrown = t; }
 * }
 * if (exit != null && (answer = exit.apply(result, thrown)) != result) {
 *   result = answer;
 *   thrown = null;
 * }
 * reachabilityFence(self);
 * if (thrown != null) throw thrown;
 * return result;
 * }</pre>
 */
final class AroundCode extends WovenCode {
  private static final Type THROWABLE = Type.getObjectType("java/lang/Throwable");
  private static final Type RUNNABLE = Type.getObjectType("java/lang/Runnable");

  private final int before;
  private final int around;
  private final Label body = new Label();
  private final Label skipped = new Label();
  private final Label returned = new Label();
  private int exit;

  /** Knows the operand stack. A class file without frames has none. */
  private @Nullable AnalyzerAdapter analyzer;

  private AroundCode(MethodVisitor writer, Target target, int before, int around) {
    super(writer, target);
    this.before = before;
    this.around = around;
    if (isConstructor()) {
      throw new IllegalArgumentException("Only an after hook can go on a constructor");
    }
  }

  /** Returns where to send the method's own code. Either hook may be {@link #NO_HOOK}. */
  static MethodVisitor weaving(MethodVisitor writer, Target target, int before, int around) {
    AroundCode code = new AroundCode(writer, target, before, around);
    if (!code.hasFrames()) {
      return code;
    }
    code.analyzer =
        new AnalyzerAdapter(
            target.owner(), target.access(), target.name(), target.descriptor(), code);
    return code.analyzer;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    exit = newLocal(OBJECT);
    loadNull();
    if (before != NO_HOOK) {
      callHook(before);
    }
    storeLocal(exit);
    if (around != NO_HOOK) {
      callAround();
    }
    loadLocal(exit);
    instanceOf(RUNNABLE);
    ifZCmp(NE, skipped);
    mark(body);
  }

  @Override
  public void visitInsn(int opcode) {
    if (isReturn(opcode)) {
      dropAllButResult();
      goTo(returned);
    } else {
      super.visitInsn(opcode);
    }
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    Label threw = new Label();
    Label ended = new Label();
    // Declared last, so that the method's own handlers come first.
    mv.visitTryCatchBlock(body, threw, threw, null);
    markWithStack(threw, THROWABLE);
    loadDefaultResult();
    if (result.getSize() > 0) {
      swap(THROWABLE, result);
    }
    goTo(ended);

    markWithStack(skipped);
    loadDefaultResult();
    if (result.getSize() > 0) {
      markWithStack(returned, result);
    } else {
      mark(returned);
    }
    loadNull();

    markWithStack(ended, result, THROWABLE);
    end();
    super.visitMaxs(stack, locals);
  }

  private void callAround() {
    Label entered = new Label();
    Type[] parameters = getArgumentTypes();
    loadLocal(exit);
    ifNonNull(entered);

    push(parameters.length);
    newArray(OBJECT);
    for (int i = 0; i < parameters.length; i++) {
      dup();
      push(i);
      loadArg(i);
      valueOf(parameters[i]);
      arrayStore(OBJECT);
    }
    dup();
    callHook(around);
    storeLocal(exit);
    for (int i = 0; i < parameters.length; i++) {
      dup();
      push(i);
      arrayLoad(OBJECT);
      unbox(parameters[i]);
      storeArg(i);
    }
    pop();

    mark(entered);
    if (analyzer != null && analyzer.locals != null) {
      Object[] locals = withoutSecondHalves(analyzer.locals);
      visitFrame(Opcodes.F_NEW, locals.length, locals, 0, new Object[0]);
    }
  }

  /** With the result, if any, and the throwable or null on the stack. */
  private void end() {
    Label done = new Label();
    Label same = new Label();
    Label succeeded = new Label();
    int thrown = newLocal(THROWABLE);
    storeLocal(thrown);
    loadLocal(exit);
    ifNull(done);

    valueOf(result);
    dup();
    loadLocal(exit);
    swap();
    loadLocal(thrown);
    apply();
    dupX1();
    ifCmp(OBJECT, EQ, same);
    loadNull();
    storeLocal(thrown);
    markWithStack(same, OBJECT);
    if (result.getSize() == 0) {
      pop();
    } else {
      unbox(result);
      mv.visitInsn(Opcodes.NOP); // An Object takes no cast, and two frames cannot share a place.
    }

    markWithStack(done, result);
    keepSelfAlive();
    loadLocal(thrown);
    ifNull(succeeded);
    loadLocal(thrown);
    throwException();
    markWithStack(succeeded, result);
    returnValue();
  }

  /** A return may leave operands behind, as Kotlin's does inside an expression; a jump may not. */
  private void dropAllButResult() {
    List<Object> stack = analyzer == null || analyzer.stack == null ? List.of() : analyzer.stack;
    for (int left = stack.size() - result.getSize(); left > 0; ) {
      Type operand = left > 1 && isWide(stack.get(left - 2)) ? Type.LONG_TYPE : Type.INT_TYPE;
      if (result.getSize() > 0) {
        swap(operand, result);
      }
      mv.visitInsn(operand.getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
      left -= operand.getSize();
    }
  }

  /** For a place past the method's own code, where only the added locals are of any use. */
  private void markWithStack(Label place, Type... operands) {
    mark(place);
    if (hasFrames()) {
      Object[] stack = new Object[operands.length];
      int size = 0;
      for (Type operand : operands) {
        if (operand.getSize() > 0) {
          stack[size++] = inFrame(operand);
        }
      }
      visitFrame(Opcodes.F_NEW, 0, new Object[0], size, stack);
    }
  }

  private void loadDefaultResult() {
    switch (result.getSort()) {
      case Type.VOID -> {}
      case Type.LONG -> push(0L);
      case Type.FLOAT -> push(0F);
      case Type.DOUBLE -> push(0D);
      case Type.ARRAY, Type.OBJECT -> loadNull();
      default -> push(0);
    }
  }

  private void loadNull() {
    mv.visitInsn(Opcodes.ACONST_NULL);
  }

  private boolean hasFrames() {
    return target.majorVersion() >= Opcodes.V1_6;
  }

  private static Object inFrame(Type type) {
    return switch (type.getSort()) {
      case Type.LONG -> Opcodes.LONG;
      case Type.FLOAT -> Opcodes.FLOAT;
      case Type.DOUBLE -> Opcodes.DOUBLE;
      case Type.ARRAY, Type.OBJECT -> type.getInternalName();
      default -> Opcodes.INTEGER;
    };
  }

  /** The analyzer gives a long or a double two entries, and a frame gives it one. */
  private static Object[] withoutSecondHalves(List<Object> slots) {
    List<Object> types = new ArrayList<>();
    for (int i = 0; i < slots.size(); i += isWide(slots.get(i)) ? 2 : 1) {
      types.add(slots.get(i));
    }
    return types.toArray();
  }

  private static boolean isWide(Object type) {
    return Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type);
  }
}
