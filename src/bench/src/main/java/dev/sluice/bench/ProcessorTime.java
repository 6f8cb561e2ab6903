package dev.sluice.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Linux's running totals, in ticks. Time is stolen when a virtual machine's host gives its cores to
 * another guest, which can move a ratio by far more than the agent does.
 */
record ProcessorTime(long all, long stolen) {
  /** In the order of {@code /proc/stat}; later columns are parts of these. */
  private static final int COLUMNS = 8;

  static ProcessorTime read() throws IOException {
    String[] words = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1);
    long[] ticks = Arrays.stream(words, 1, 1 + COLUMNS).mapToLong(Long::parseLong).toArray();
    return new ProcessorTime(Arrays.stream(ticks).sum(), ticks[COLUMNS - 1]);
  }

  double shareStolenSince(ProcessorTime earlier) {
    return (stolen - earlier.stolen) / (double) (all - earlier.all);
  }
}
