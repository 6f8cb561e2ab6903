package dev.sluice.bench;

import bench.app.Burst;
import bench.app.OneQuery;
import java.io.IOException;
import java.util.List;

/** Whole programs, with and without the agent. Rivals take turns, so that drift hits them alike. */
final class EndToEnd {
  private static final List<String> OPEN_TELEMETRY =
      List.of(
          "-javaagent:" + Programs.TARGET.resolve("peers/opentelemetry-javaagent.jar"),
          "-Dotel.traces.exporter=none",
          "-Dotel.metrics.exporter=none",
          "-Dotel.logs.exporter=none");

  private EndToEnd() {}

  static List<Row> startUp() throws Exception {
    StartUps bare = new StartUps(Programs.BARE);
    StartUps sluice = new StartUps(Programs.SLUICE);
    StartUps peer = new StartUps(OPEN_TELEMETRY);
    for (int i = 0; i < 7; i++) {
      bare.sample();
      sluice.sample();
      peer.sample();
    }
    bare.print("bare");
    sluice.print("with Sluice");
    peer.print("with OpenTelemetry");
    double millis = bare.millis.median();
    double memory = bare.mebibytes.median();
    String name = "OpenTelemetry agent";
    return List.of(
        new Row(
            "Added start-up time",
            "ms",
            sluice.millis.median() - millis,
            name,
            peer.millis.median() - millis,
            0.1),
        new Row(
            "Added start-up memory",
            "MiB",
            sluice.mebibytes.median() - memory,
            name,
            peer.mebibytes.median() - memory,
            0.1));
  }

  static List<Row> burst() throws Exception {
    Samples sluice = new Samples();
    Samples semaphore = new Samples();
    for (int i = 0; i < 11; i++) {
      sluice.add(Double.parseDouble(Programs.run(Programs.java(Programs.SLUICE, Burst.class))));
      semaphore.add(
          Double.parseDouble(Programs.run(Programs.java(Programs.BARE, Burst.class, "semaphore"))));
    }
    sluice.print("ms with the agent");
    semaphore.print("ms with a semaphore");
    return List.of(
        new Row(
            "A burst of 5,000 queries",
            "ms",
            sluice.median(),
            "hand-placed Semaphore",
            semaphore.median(),
            1.05));
  }

  private static final class StartUps {
    private final List<String> options;
    private final Samples millis = new Samples();
    private final Samples mebibytes = new Samples();

    StartUps(List<String> options) {
      this.options = options;
    }

    void print(String side) {
      millis.print("ms " + side);
      mebibytes.print("MiB " + side);
    }

    void sample() throws IOException, InterruptedException {
      long start = System.nanoTime();
      String kibibytes = Programs.run(Programs.java(options, OneQuery.class));
      millis.add((System.nanoTime() - start) / 1e6);
      mebibytes.add(Double.parseDouble(kibibytes) / 1024);
    }
  }
}
