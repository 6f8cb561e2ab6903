package dev.sluice.bench;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The nanoseconds that each thread of a JVM has run, in the kernel or out of it. The JIT's threads
 * are left out: they work on in bursts long after the hot code is compiled, and then stop for good.
 */
record ThreadTimes(Map<Path, Long> nanos) {
  static ThreadTimes of(Process jvm) throws IOException {
    Map<Path, Long> nanos = new HashMap<>();
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + jvm.pid() + "/task"))) {
      for (Path thread : threads) {
        try {
          if (!Files.readString(thread.resolve("comm")).contains("CompilerThre")) {
            String[] figures = Files.readString(thread.resolve("schedstat")).split(" ", -1);
            nanos.put(thread, Long.parseLong(figures[0]));
          }
        } catch (NoSuchFileException ended) {
          // Only idle threads end, and they have no time to add.
        }
      }
    }
    return new ThreadTimes(nanos);
  }

  long nanosSince(ThreadTimes earlier) {
    return nanos.entrySet().stream()
        .mapToLong(thread -> thread.getValue() - earlier.nanos.getOrDefault(thread.getKey(), 0L))
        .sum();
  }
}
