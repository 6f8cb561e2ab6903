package shop.compare;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import shop.backend.CatalogProcess;
import shop.backend.Jvm;
import shop.shapes.Shape;
import shop.tasks.Result;
import shop.tasks.Threads;

/** Runs each shape in two fresh JVMs whose command lines differ only by {@code -javaagent}. */
public final class Comparison {
  private static final int DESCRIPTOR_LIMIT = 256;
  private static final int RUN_TIMEOUT_SECONDS = 120;

  /** Lowers the hard limit too, because the JVM raises its soft limit to the hard one. */
  private static final List<String> WITH_FEW_DESCRIPTORS =
      List.of("sh", "-c", "ulimit -n " + DESCRIPTOR_LIMIT + " && exec \"$@\"", "sh");

  private final Path agent;
  private final Path logs;

  public Comparison(Path agent, Path logs) {
    this.agent = agent;
    this.logs = logs;
  }

  /** Shows progress on standard error, then prints the table on standard output. */
  public void run(List<Shape> shapes) throws IOException, InterruptedException {
    Files.createDirectories(logs);
    System.err.printf(
        "Java %d, %s threads; HTTP shapes may open %d descriptors.%n",
        Runtime.version().feature(),
        Threads.areVirtual() ? "virtual" : "platform",
        DESCRIPTOR_LIMIT);
    List<Table.Row> rows = new ArrayList<>();
    for (Shape shape : shapes) {
      System.err.printf("[%d/%d] %-14s", rows.size() + 1, shapes.size(), shape);
      Result without = measure(shape, "without", List.of());
      Result with = measure(shape, "with", List.of("-javaagent:" + agent));
      System.err.println();
      rows.add(new Table.Row(shape, without, with));
    }
    System.out.println();
    System.out.print(Table.render(rows));
  }

  private Result measure(Shape shape, String side, List<String> jvmOptions)
      throws IOException, InterruptedException {
    System.err.print(" " + side + " the agent...");
    Path log = logs.resolve(shape + "." + side + ".log");
    if (!shape.usesHttp()) {
      return fork(Jvm.command(jvmOptions, List.of(shape.toString())), log);
    }
    // Started from here, the server does not inherit the lowered limit.
    try (CatalogProcess catalog = CatalogProcess.start()) {
      List<String> command = new ArrayList<>(WITH_FEW_DESCRIPTORS);
      command.addAll(
          Jvm.command(jvmOptions, List.of(shape.toString(), "--port=" + catalog.port())));
      return fork(command, log).withPeak(catalog.stopAndReadPeak());
    }
  }

  private static Result fork(List<String> command, Path log)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      if (!process.waitFor(RUN_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new IOException("The run took over " + RUN_TIMEOUT_SECONDS + " s; see " + log);
      }
    } finally {
      process.destroyForcibly();
    }
    return new String(Files.readAllBytes(log), Charset.defaultCharset())
        .lines()
        .flatMap(line -> Result.fromLine(line).stream())
        .findFirst()
        .orElseThrow(() -> new IOException("The run ended without a result; see " + log));
  }
}
