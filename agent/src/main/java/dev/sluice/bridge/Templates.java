package dev.sluice.bridge;

import static net.bytebuddy.implementation.bytecode.assign.Assigner.Typing.DYNAMIC;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.ref.Reference;
import java.util.function.BiFunction;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/**
 * All the code that is ever copied into a library. It names only types of {@code java.base}, and
 * uses nothing that old class files cannot hold. Faults are contained by the hooks themselves.
 */
// Byte Buddy reads the assignments to parameters, and runs the exits as if in a finally block.
@SuppressWarnings({"unused", "ReachabilityFenceUsage", "ReturnValueIgnored"})
final class Templates {
  private Templates() {}

  /** Stands for the hook of the method being woven. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface TheHook {}

  /** Stands for the receiver, or in a static method for its class. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Self {}

  static final class Around {
    private Around() {}

    @Advice.OnMethodEnter(skipOn = Runnable.class)
    static Object enter(
        @TheHook BiFunction<Object, Object, Object> hook,
        @Self Object self,
        @Advice.AllArguments(readOnly = false, typing = DYNAMIC) Object[] arguments) {
      // Each read of the parameter makes a new array, and only a write reaches the method.
      Object[] copy = arguments;
      Object exit = hook.apply(self, copy);
      arguments = copy;
      return exit;
    }

    @SuppressWarnings({"unchecked", "ReferenceEquality"})
    @Advice.OnMethodExit(onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Object exit,
        @Self Object self,
        @Advice.Return(readOnly = false, typing = DYNAMIC) Object result,
        @Advice.Thrown(readOnly = false) @Nullable Throwable thrown) {
      if (exit != null) {
        Object given = result;
        Object answer = ((BiFunction<Object, @Nullable Object, Object>) exit).apply(given, thrown);
        if (answer != given) {
          result = answer;
          thrown = null;
        }
      }
      Reference.reachabilityFence(self);
    }
  }

  static final class After {
    private After() {}

    @Advice.OnMethodExit
    static void exit(
        @TheHook BiFunction<Object, Object, Object> hook,
        @Self Object self,
        @Advice.Return(typing = DYNAMIC) Object result) {
      hook.apply(self, result);
      Reference.reachabilityFence(self);
    }
  }
}
