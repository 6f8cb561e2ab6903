package dev.sluice.weave;

import dev.sluice.guard.ReplacesArgument;
import java.util.List;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.description.method.ParameterDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.implementation.bytecode.StackManipulation;
import net.bytebuddy.implementation.bytecode.assign.Assigner.Typing;
import net.bytebuddy.implementation.bytecode.member.MethodInvocation;
import net.bytebuddy.implementation.bytecode.member.MethodVariableAccess;

/** Teaches Byte Buddy {@link ReplacesArgument}: {@code argument = replace(entered, argument)}. */
final class ArgumentReplacement implements Advice.PostProcessor.Factory {
  @Override
  public Advice.PostProcessor make(
      List<? extends AnnotationDescription> annotations, TypeDescription result, boolean exit) {
    for (AnnotationDescription annotation : annotations) {
      if (annotation.getAnnotationType().represents(ReplacesArgument.class)) {
        return replacing(annotation.getValue("value").resolve(Integer.class));
      }
    }
    return Advice.PostProcessor.NoOp.INSTANCE;
  }

  private static Advice.PostProcessor replacing(int index) {
    return (type, method, assigner, locals, frames, handler) -> {
      ParameterDescription parameter = method.getParameters().get(index);
      TypeDescription.Generic object =
          TypeDescription.ForLoadedType.of(Object.class).asGenericType();
      MethodVariableAccess argument = MethodVariableAccess.of(parameter.getType());
      int slot = locals.argument(parameter.getOffset());
      return new StackManipulation.Compound(
          MethodVariableAccess.REFERENCE.loadFrom(locals.enter()),
          argument.loadFrom(slot),
          assigner.assign(parameter.getType(), object, Typing.STATIC),
          MethodInvocation.invoke(Bridge.replace()),
          assigner.assign(object, parameter.getType(), Typing.DYNAMIC),
          argument.storeAt(slot));
    };
  }
}
