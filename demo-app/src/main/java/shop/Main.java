package shop;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;
import shop.backend.CatalogProcess;
import shop.backend.CatalogServer;
import shop.compare.Comparison;
import shop.shapes.Leak;
import shop.shapes.Shape;
import shop.tasks.Result;

/** The command line. Failed tasks are the expected outcome, so they leave the exit status at 0. */
@Command(name = "shop", description = "Runs one misbehaving job and prints how it went.")
public final class Main implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "SHAPE", description = "${COMPLETION-CANDIDATES}")
  @Nullable Shape shape;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "For leak: keep serving for N seconds, leaking one connection a second.")
  @Nullable Integer seconds;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "For HTTP shapes: call a running 'server' instead of starting one.")
  @Nullable Integer port;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Spec @Nullable CommandSpec spec;

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .registerConverter(Shape.class, Shape::named)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              if (!(failure instanceof IOException)) {
                throw failure;
              }
              command.getErr().println(failure.getMessage());
              return 1;
            });
  }

  @Override
  public Integer call() throws Exception {
    if (shape == null) {
      throw misuse("Name a shape or a command");
    }
    if (port != null && (!shape.usesHttp() || port < 1 || port > 65_535)) {
      throw misuse("--port takes a number from 1 to 65535, and only with an HTTP shape");
    }
    if (seconds != null && (shape != Shape.LEAK || seconds < 1)) {
      throw misuse("--seconds takes a number from 1, and only with the leak shape");
    }
    System.out.println(run(shape).toLine());
    return 0;
  }

  private Result run(Shape chosen) throws Exception {
    if (seconds != null) {
      return Leak.runSlowly(Duration.ofSeconds(seconds));
    }
    if (!chosen.usesHttp()) {
      return chosen.runOnDatabase();
    }
    if (port != null) {
      return chosen.runAgainst(catalogAt(port));
    }
    try (CatalogProcess catalog = CatalogProcess.start()) {
      return chosen.runAgainst(catalogAt(catalog.port())).withPeak(catalog.stopAndReadPeak());
    }
  }

  @Command(description = "Serves the catalog: prints its port, and its peak when input ends.")
  void server() throws IOException {
    CatalogServer.serveUntilInputEnds();
  }

  @Command(description = "Runs shapes without and with a Java agent, and prints one table.")
  void compare(
      @Option(names = "--agent", required = true, paramLabel = "JAR") Path agent,
      @Option(names = "--logs", required = true, paramLabel = "DIR") Path logs,
      @Parameters(paramLabel = "SHAPE", description = "Default: all.") @Nullable List<String> names)
      throws IOException, InterruptedException {
    // Converted here, because picocli reports a bad element of a list only as "unmatched".
    List<Shape> shapes;
    try {
      shapes = names == null ? List.of(Shape.values()) : names.stream().map(Shape::named).toList();
    } catch (TypeConversionException unknown) {
      throw misuse(String.valueOf(unknown.getMessage()));
    }
    if (!Files.isRegularFile(agent)) {
      throw misuse("No agent jar at " + agent);
    }
    new Comparison(agent, logs).run(shapes);
  }

  private static URI catalogAt(int port) throws URISyntaxException {
    String loopback = InetAddress.getLoopbackAddress().getHostAddress();
    return new URI("http", null, loopback, port, null, null, null);
  }

  private ParameterException misuse(String message) {
    return new ParameterException(requireNonNull(spec).commandLine(), message);
  }
}
