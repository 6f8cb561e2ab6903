package dev.sluice.cli;

import java.util.List;

/** Ends a command, with what to tell the user. */
final class Failure extends Exception {
  private static final long serialVersionUID = 1;

  private final transient List<String> lines;
  private final int exitCode;

  private Failure(List<String> lines, int exitCode) {
    this.lines = lines;
    this.exitCode = exitCode;
  }

  static Failure of(String cause) {
    return of(List.of("error: " + cause));
  }

  static Failure of(List<String> lines) {
    return new Failure(lines, CommandLine.FAILED);
  }

  static Failure usage(String cause) {
    return new Failure(
        List.of("error: " + cause, "See java -jar sluice-agent.jar --help"), CommandLine.MISUSED);
  }

  List<String> lines() {
    return lines;
  }

  int exitCode() {
    return exitCode;
  }
}
