package shop.backend;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines that start this application again on the same JDK. */
public final class Jvm {
  private Jvm() {}

  public static List<String> command(List<String> jvmOptions, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "shop.Main"));
    command.addAll(arguments);
    return command;
  }
}
