package dev.sluice.boot;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/**
 * The JVM's entry points. Compiled for Java 8, so that an older JVM can be told why it stays bare.
 */
public final class Premain {
  private static final int OLDEST_JAVA = 17;
  private static final String AGENT = "dev.sluice.boot.Agent";

  /** The system property from which the command line reads how its attach went. */
  private static final String ANSWER = "dev.sluice.attach";

  // Every copy of the jar is served by the system class loader, so these flags cover them all.
  private static boolean launched;

  /** Stays set after a fault, which may have left some classes woven. */
  private static boolean installed;

  private Premain() {}

  /** Starts the agent once. Throws nothing: an exception from here would stop the JVM. */
  public static synchronized void premain(String arguments, Instrumentation instrumentation) {
    if (launched) {
      return;
    }
    launched = true;
    try {
      Class<?> agent = load(AGENT);
      installed = true;
      installed =
          (Boolean)
              agent
                  .getMethod("start", String.class, Instrumentation.class)
                  .invoke(null, arguments == null ? "" : arguments, instrumentation);
    } catch (Throwable e) {
      System.err.println(unguarded(e));
    }
  }

  /** Starts the agent in a running JVM, unless it is there already or a setting is bad. */
  public static synchronized void agentmain(String arguments, Instrumentation instrumentation) {
    List<String> answer = new ArrayList<>();
    boolean started = false;
    try {
      if (installed) {
        answer.add("[sluice] already attached to this JVM; nothing was changed");
      } else {
        Class<?> agent = load(AGENT);
        installed = true;
        started =
            (Boolean)
                agent
                    .getMethod("attach", String.class, Instrumentation.class, List.class)
                    .invoke(null, arguments == null ? "" : arguments, instrumentation, answer);
        installed = started;
      }
    } catch (Throwable e) {
      answer.add(unguarded(e));
    }
    System.setProperty(ANSWER, (started ? "started\n" : "refused\n") + String.join("\n", answer));
    for (String line : answer) {
      System.err.println(line);
    }
  }

  public static void main(String[] words) throws ReflectiveOperationException {
    Class<?> commandLine;
    try {
      commandLine = load("dev.sluice.cli.CommandLine");
    } catch (UnsupportedOperationException e) {
      System.err.println("error: Sluice cannot run: " + e.getMessage());
      System.exit(1);
      return;
    }
    System.exit(
        (Integer) commandLine.getMethod("execute", String[].class).invoke(null, (Object) words));
  }

  private static Class<?> load(String name) throws ReflectiveOperationException {
    String java = System.getProperty("java.specification.version");
    if (java.startsWith("1.") || Integer.parseInt(java) < OLDEST_JAVA) {
      throw new UnsupportedOperationException(
          "it needs Java " + OLDEST_JAVA + " or later, and this is " + java);
    }
    return Class.forName("dev.sluice.boot.PrivateLoader")
        .asSubclass(ClassLoader.class)
        .getDeclaredConstructor()
        .newInstance()
        .loadClass(name);
  }

  private static String unguarded(Throwable e) {
    Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
    return "[sluice] not started, so the application runs unguarded: "
        + (e instanceof UnsupportedOperationException ? e.getMessage() : cause);
  }
}
