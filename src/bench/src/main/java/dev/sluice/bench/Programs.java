package dev.sluice.bench;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts other processes. */
final class Programs {
  static final Path TARGET = Path.of(System.getProperty("bench.target"));
  static final List<String> BARE = List.of();
  static final List<String> SLUICE = List.of("-javaagent:" + System.getProperty("bench.agent"));

  private static final String CLASS_PATH =
      Stream.of(
              "sluice-bench",
              "lib/HikariCP",
              "lib/h2",
              "lib/postgresql",
              "lib/slf4j-api",
              "lib/slf4j-nop")
          .map(name -> TARGET.resolve(name + ".jar").toString())
          .collect(Collectors.joining(File.pathSeparator));

  private Programs() {}

  static List<String> java(List<String> options, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", CLASS_PATH, main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  static Process start(List<String> command) throws IOException {
    return new ProcessBuilder(command)
        .directory(new File(System.getProperty("java.io.tmpdir")))
        .redirectError(ProcessBuilder.Redirect.appendTo(TARGET.resolve("errors.log").toFile()))
        .start();
  }

  /** Returns what the command printed. */
  static String run(List<String> command) throws IOException, InterruptedException {
    Process process = start(command);
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command + " failed; see " + TARGET.resolve("errors.log"));
    }
    return output.strip();
  }
}
