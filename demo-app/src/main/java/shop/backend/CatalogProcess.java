package shop.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** A {@link CatalogServer} in a process of its own, so that its sockets are not the client's. */
public final class CatalogProcess implements AutoCloseable {
  private final Process process;
  private final int port;

  private CatalogProcess(Process process) throws IOException {
    this.process = process;
    this.port = readNumber(process);
  }

  public static CatalogProcess start() throws IOException {
    return new CatalogProcess(
        new ProcessBuilder(Jvm.command(List.of(), List.of("server")))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start());
  }

  public int port() {
    return port;
  }

  /** Returns the most requests that the server had in progress at once. */
  public int stopAndReadPeak() throws IOException {
    process.getOutputStream().close();
    return readNumber(process);
  }

  @Override
  public void close() {
    process.destroy();
  }

  private static int readNumber(Process process) throws IOException {
    // The JVM logs its own warnings to standard output.
    return process
        .inputReader(UTF_8)
        .lines()
        .filter(line -> line.matches("\\d+"))
        .mapToInt(Integer::parseInt)
        .findFirst()
        .orElseThrow(() -> new IOException("The catalog server ended early"));
  }
}
