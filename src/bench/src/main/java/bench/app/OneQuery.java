package bench.app;

import java.nio.file.Files;
import java.nio.file.Path;

/** Starts a pool, runs one query, and prints its peak resident memory in KiB. */
public final class OneQuery {
  private OneQuery() {}

  public static void main(String[] args) throws Exception {
    new Queries("jdbc:h2:mem:bench").run(0);
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmHWM:")) {
        System.out.println(line.replaceAll("\\D", ""));
      }
    }
  }
}
