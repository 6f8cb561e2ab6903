package dev.sluice.http.apache;

import dev.sluice.support.Faults;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Implements a library's interfaces, whose types an adapter cannot name. */
final class Tap {
  /** Hears of a call before its target does. */
  interface Listener {
    void heard(String method, @Nullable Object firstArgument);
  }

  private Tap() {}

  static Object implement(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  /** Stands in for a callback. One that is absent must have only methods without a result. */
  static Object on(Class<?> type, @Nullable Object target, Listener listener) {
    return implement(
        type,
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() == Object.class) {
            return answerForObject(proxy, method, arguments);
          }
          Object first = arguments == null ? null : arguments[0];
          Faults.contain(() -> listener.heard(method.getName(), first));
          return target == null ? null : forward(target, method, arguments);
        });
  }

  /** Throws what the method throws. */
  static @Nullable Object forward(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  static Object answerForObject(Object proxy, Method method, Object @Nullable [] arguments) {
    return switch (method.getName()) {
      case "equals" -> arguments != null && proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      default -> proxy.getClass().getInterfaces()[0].getSimpleName();
    };
  }
}
