package dev.sluice.boot;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The JVM's entry point. Compiled for Java 8, so that an older JVM can be told why it stays bare.
 */
public final class Premain {
  private static final int OLDEST_JAVA = 17;

  /**
   * Every copy of the jar is served by the system class loader, so this one flag covers them all.
   */
  private static final AtomicBoolean started = new AtomicBoolean();

  private Premain() {}

  /** Starts the agent once. Throws nothing: an exception from here would stop the JVM. */
  public static void premain(String arguments, Instrumentation instrumentation) {
    if (!started.compareAndSet(false, true)) {
      return;
    }
    try {
      String java = System.getProperty("java.specification.version");
      if (java.startsWith("1.") || Integer.parseInt(java) < OLDEST_JAVA) {
        runUnguarded("it needs Java " + OLDEST_JAVA + " or later, and this is " + java);
        return;
      }
      ClassLoader loader =
          Class.forName("dev.sluice.boot.PrivateLoader")
              .asSubclass(ClassLoader.class)
              .getDeclaredConstructor()
              .newInstance();
      loader
          .loadClass("dev.sluice.boot.Agent")
          .getMethod("start", String.class, Instrumentation.class)
          .invoke(null, arguments == null ? "" : arguments, instrumentation);
    } catch (InvocationTargetException e) {
      runUnguarded(String.valueOf(e.getCause()));
    } catch (Throwable e) {
      runUnguarded(e.toString());
    }
  }

  private static void runUnguarded(String reason) {
    System.err.println("[sluice] not started, so the application runs unguarded: " + reason);
  }
}
