package dev.sluice.weave;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.method.ParameterDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.jar.asm.Type;

/**
 * Describes a library's types to Byte Buddy by their names alone, which is all that erased advice
 * needs. So weaving never calls the application's class loaders, and never sees a stale class file.
 */
final class Descriptions {
  private Descriptions() {}

  static MethodDescription method(
      TypeDescription owner, int access, String name, String descriptor) {
    List<ParameterDescription.Token> parameters = new ArrayList<>();
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      parameters.add(new ParameterDescription.Token(type(parameter).asGenericType()));
    }
    TypeDescription.Generic result = type(Type.getReturnType(descriptor)).asGenericType();
    return new MethodDescription.Latent(
        owner, name, access, List.of(), result, parameters, List.of(), List.of(), null, null);
  }

  static TypeDescription type(Type type) {
    return switch (type.getSort()) {
      case Type.VOID -> loaded(void.class);
      case Type.BOOLEAN -> loaded(boolean.class);
      case Type.CHAR -> loaded(char.class);
      case Type.BYTE -> loaded(byte.class);
      case Type.SHORT -> loaded(short.class);
      case Type.INT -> loaded(int.class);
      case Type.FLOAT -> loaded(float.class);
      case Type.LONG -> loaded(long.class);
      case Type.DOUBLE -> loaded(double.class);
      case Type.ARRAY ->
          TypeDescription.ArrayProjection.of(type(type.getElementType()), type.getDimensions());
      default -> named(type.getClassName());
    };
  }

  private static TypeDescription named(String name) {
    TypeDescription object = loaded(Object.class);
    return name.equals(object.getName())
        ? object
        : new TypeDescription.Latent(name, Modifier.PUBLIC, object.asGenericType());
  }

  private static TypeDescription loaded(Class<?> type) {
    return TypeDescription.ForLoadedType.of(type);
  }
}
