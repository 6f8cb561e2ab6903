package app.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** A forked program's side of the conversation with its test. */
public final class Program {
  public static final String FIGURE = "figure ";
  public static final String DONE = "done ";

  private static final BufferedReader input =
      new BufferedReader(new InputStreamReader(System.in, UTF_8));

  private Program() {}

  /** Reports a measurement. A later one of the same name replaces it. */
  public static void figure(String name, Object value) {
    System.out.println(FIGURE + name + "=" + value);
  }

  /** Waits for the test's next line; null once the test has finished. */
  public static String readLine() throws IOException {
    return input.readLine();
  }

  /** Waits on a condition. The test's own deadline bounds the wait. */
  public static void waitUntil(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(5);
    }
  }

  /**
   * Runs the public methods of {@code commands} as the test calls them, until its input ends. They
   * may take strings, ints and booleans. One that throws ends the program.
   */
  public static void serve(Object commands) throws IOException {
    for (String line = readLine(); line != null; line = readLine()) {
      String[] words = line.split("\t", -1);
      try {
        invoke(commands, words[0], Arrays.copyOfRange(words, 1, words.length));
      } catch (ReflectiveOperationException | RuntimeException e) {
        (e instanceof InvocationTargetException ? e.getCause() : e).printStackTrace();
        System.exit(1);
      }
      System.out.println(DONE + words[0]);
    }
  }

  private static void invoke(Object commands, String name, String[] words)
      throws ReflectiveOperationException {
    Method method =
        Arrays.stream(commands.getClass().getMethods())
            .filter(m -> m.getName().equals(name) && m.getParameterCount() == words.length)
            .findFirst()
            .orElseThrow(() -> new NoSuchMethodException(name + "/" + words.length));
    Object[] arguments = new Object[words.length];
    Arrays.setAll(arguments, i -> convert(words[i], method.getParameterTypes()[i]));
    method.invoke(commands, arguments);
  }

  private static Object convert(String word, Class<?> type) {
    if (type == int.class) {
      return Integer.valueOf(word);
    }
    return type == boolean.class ? Boolean.valueOf(word) : word;
  }
}
