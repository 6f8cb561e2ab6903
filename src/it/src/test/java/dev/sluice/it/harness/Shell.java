package dev.sluice.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Runs a short command to its end. */
public final class Shell {
  private Shell() {}

  /** Returns its output, or fails with it. */
  public static String run(List<String> command) {
    try {
      // A command that drops root may have no right to the build's folder.
      File anywhere = new File(System.getProperty("java.io.tmpdir"));
      Process process =
          new ProcessBuilder(command).directory(anywhere).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(command + " failed:\n" + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
