package dev.sluice.monitor;

import dev.sluice.alert.Frames;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thread's stack when it borrowed, compared with its stack at a later time. */
final class Stacks {
  /** Methods through which a pool's thread runs one task. */
  private static final Set<String> TASK_METHODS = Set.of("run", "exec", "doExec");

  /** The body of a Kotlin coroutine, which leaves its thread whenever it suspends. */
  private static final String COROUTINE = "invokeSuspend";

  // Both innermost first.
  private final List<StackTraceElement> returned;
  private final List<StackTraceElement> running;

  private final boolean partInOneMethod;

  Stacks(List<StackTraceElement> borrowing, List<StackTraceElement> later) {
    List<StackTraceElement> then = outsideTheLibrary(comparable(borrowing));
    List<StackTraceElement> now = outsideTheLibrary(comparable(later));
    int i = then.size() - 1;
    int j = now.size() - 1;
    while (i >= 0 && j >= 0 && isSameLine(then.get(i), now.get(j))) {
      i--;
      j--;
    }
    partInOneMethod = i >= 0 && j >= 0 && isSameMethod(then.get(i), now.get(j));
    int split = partInOneMethod ? i : i + 1;
    returned = then.subList(0, split);
    running = then.subList(split, then.size());
  }

  /** Whether the later stack makes the same call again, from the same place. */
  boolean isRepeat() {
    return returned.isEmpty() && !partInOneMethod;
  }

  /**
   * Whether one run of one method has borrowed and then gone on to the later place. Where the
   * stacks part at a single line that called two different methods, that line hands out tasks.
   */
  boolean isOneTask() {
    return partInOneMethod
        && !hasTaskEnded()
        && running.stream().noneMatch(frame -> frame.getMethodName().equals(COROUTINE));
  }

  /**
   * Whether the code that borrowed is over. A method that has returned an object may have handed
   * the connection up to its caller, so that alone is no sign.
   *
   * @param loader finds the application's classes
   */
  boolean hasLeft(@Nullable ClassLoader loader) {
    if (Frames.ofApplication(running, 1).isEmpty() && !returned.isEmpty()) {
      if (!partInOneMethod || hasTaskEnded()) {
        return true;
      }
    }
    return Frames.ofApplication(returned, Integer.MAX_VALUE).stream()
        .anyMatch(frame -> returnsNoHandle(frame, loader));
  }

  private boolean hasTaskEnded() {
    return returned.stream().anyMatch(frame -> TASK_METHODS.contains(frame.getMethodName()));
  }

  /** A frame does not say which overload it is, so all must agree. */
  private static boolean returnsNoHandle(StackTraceElement frame, @Nullable ClassLoader loader) {
    try {
      List<Class<?>> results =
          Arrays.stream(Class.forName(frame.getClassName(), false, loader).getDeclaredMethods())
              .filter(method -> method.getName().equals(frame.getMethodName()))
              .<Class<?>>map(Method::getReturnType)
              .toList();
      return !results.isEmpty()
          && results.stream().allMatch(type -> type.isPrimitive() || type == String.class);
    } catch (ClassNotFoundException | RuntimeException | LinkageError unknown) {
      return false;
    }
  }

  /** A pool may lend by more than one route, as when it first starts. That is no second place. */
  private static List<StackTraceElement> outsideTheLibrary(List<StackTraceElement> stack) {
    String vendor = stack.isEmpty() ? "" : vendorOf(stack.get(0));
    return stack.stream()
        .dropWhile(frame -> vendorOf(frame).equals(vendor) && !Frames.isApplication(frame))
        .toList();
  }

  /** Such as {@code com.zaxxer}. */
  private static String vendorOf(StackTraceElement frame) {
    String type = frame.getClassName();
    int end = type.indexOf('.', type.indexOf('.') + 1);
    return end < 0 ? type : type.substring(0, end);
  }

  /** A thread's stack shows the JVM's own go-betweens, and a throwable's hides them. */
  private static List<StackTraceElement> comparable(List<StackTraceElement> stack) {
    return stack.stream()
        .filter(
            frame -> {
              String type = frame.getClassName();
              return !type.startsWith("java.lang.")
                  && !type.startsWith("jdk.internal.")
                  && !type.contains("/");
            })
        .toList();
  }

  private static boolean isSameLine(StackTraceElement one, StackTraceElement other) {
    return one.getLineNumber() == other.getLineNumber() && isSameMethod(one, other);
  }

  private static boolean isSameMethod(StackTraceElement one, StackTraceElement other) {
    return one.getClassName().equals(other.getClassName())
        && one.getMethodName().equals(other.getMethodName());
  }
}
