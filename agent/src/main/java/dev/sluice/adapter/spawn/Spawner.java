package dev.sluice.adapter.spawn;

import dev.sluice.guard.Scope;
import dev.sluice.support.AgentThread;
import dev.sluice.support.EventLoops;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.stream.Stream;

/** Decides whether the thread that is spawning can be made to wait without harm. */
final class Spawner {
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  /** Servers and clients that hand work over from a selector loop on an ordinary thread. */
  private static final List<String> SELECTORS =
      List.of(
          "org.eclipse.jetty.",
          "org.apache.tomcat.util.net.",
          "org.glassfish.grizzly.",
          "org.xnio.",
          "io.netty.");

  private Spawner() {}

  static boolean mayWait(Scope scope) {
    Thread thread = Thread.currentThread();
    return !(thread instanceof AgentThread)
        && !isJdks(thread)
        && !EventLoops.isCurrent()
        && !scope.holdsAPermit()
        && STACK.walk(Spawner::isApplication);
  }

  /** Such as a fork-join worker, a timer, a cleaner or the finalizer. */
  private static boolean isJdks(Thread thread) {
    Class<?> type = thread.getClass();
    return type != Thread.class && isJdks(type) && !type.getName().endsWith("VirtualThread");
  }

  private static boolean isJdks(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /**
   * Looks at who called the executor, past collections, streams and futures. The JDK also spawns
   * from the application's threads: it starts its socket pollers on the first that needs one.
   */
  private static boolean isApplication(Stream<StackFrame> frames) {
    return frames
        .filter(
            frame -> frame.getDeclaringClass().getClassLoader() != Spawner.class.getClassLoader())
        .filter(frame -> !isGoBetween(frame))
        .findFirst()
        .filter(frame -> !isJdks(frame.getDeclaringClass()))
        .filter(frame -> SELECTORS.stream().noneMatch(frame.getClassName()::startsWith))
        .isPresent();
  }

  /** A batch that has a deadline, or wants the first result, is the JDK's to finish in time. */
  private static boolean isGoBetween(StackFrame frame) {
    String method = frame.getMethodName();
    boolean hurried =
        method.equals("invokeAny")
            || (method.equals("invokeAll") && frame.getDescriptor().contains("TimeUnit"));
    String type = frame.getClassName();
    return !hurried && (type.startsWith("java.util.") || type.startsWith("java.lang."));
  }
}
