package dev.sluice.bench;

import bench.app.Burst;
import bench.app.OneQuery;
import bench.app.Service;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whole programs, with and without the agent. Rivals take turns, so that drift hits them alike. */
final class EndToEnd {
  private static final List<String> OPEN_TELEMETRY =
      List.of(
          "-javaagent:" + Programs.TARGET.resolve("peers/opentelemetry-javaagent.jar"),
          "-Dotel.traces.exporter=none",
          "-Dotel.metrics.exporter=none",
          "-Dotel.logs.exporter=none");
  private static final Pattern RATE = Pattern.compile("Requests/sec:\\s+([\\d.]+)");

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
            1 / 20.0),
        new Row(
            "Added start-up memory",
            "MiB",
            sluice.mebibytes.median() - memory,
            name,
            peer.mebibytes.median() - memory,
            1 / 10.0));
  }

  static List<Row> burst() throws Exception {
    Samples sluice = new Samples();
    Samples semaphore = new Samples();
    for (int i = 0; i < 5; i++) {
      sluice.add(Double.parseDouble(Programs.run(Programs.java(Programs.SLUICE, Burst.class))));
      semaphore.add(
          Double.parseDouble(Programs.run(Programs.java(Programs.BARE, Burst.class, "semaphore"))));
    }
    return List.of(
        new Row(
            "A burst of 5,000 queries",
            "ms",
            sluice.median(),
            "hand-placed Semaphore",
            semaphore.median(),
            1.05));
  }

  static List<Row> service() throws Exception {
    Samples withAgent = new Samples();
    Samples without = new Samples();
    try (Postgres database = new Postgres();
        Server upstream = new Server(Programs.BARE);
        Server guarded = new Server(Programs.SLUICE, database.url(), upstream.url);
        Server bare = new Server(Programs.BARE, database.url(), upstream.url)) {
      guarded.microsPerRequest(30);
      bare.microsPerRequest(30);
      for (int i = 0; i < 12; i++) {
        withAgent.add(guarded.microsPerRequest(3));
        without.add(bare.microsPerRequest(3));
      }
    }
    return List.of(
        new Row(
            "A request of a healthy service",
            "µs",
            withAgent.median(),
            "no agent",
            without.median(),
            1 / 0.98));
  }

  private static final class StartUps {
    private final List<String> options;
    private final Samples millis = new Samples();
    private final Samples mebibytes = new Samples();

    StartUps(List<String> options) {
      this.options = options;
    }

    void sample() throws IOException, InterruptedException {
      long start = System.nanoTime();
      String kibibytes = Programs.run(Programs.java(options, OneQuery.class));
      millis.add((System.nanoTime() - start) / 1e6);
      mebibytes.add(Double.parseDouble(kibibytes) / 1024);
    }
  }

  private static final class Server implements AutoCloseable {
    private final Process process;
    private final String url;

    Server(List<String> options, String... arguments) throws IOException {
      process = Programs.start(Programs.java(options, Service.class, arguments));
      url = "http://127.0.0.1:" + process.inputReader(StandardCharsets.UTF_8).readLine() + "/";
    }

    /** The inverse of throughput, under wrk with 8 connections. */
    double microsPerRequest(int seconds) throws IOException, InterruptedException {
      String report = Programs.run(List.of("wrk", "-t1", "-c8", "-d" + seconds + "s", url));
      Matcher rate = RATE.matcher(report);
      if (!rate.find() || report.contains("Non-2xx") || report.matches("(?s).*read [1-9].*")) {
        throw new IOException("The service was not healthy:\n" + report);
      }
      return 1e6 / Double.parseDouble(rate.group(1));
    }

    @Override
    public void close() {
      process.destroy();
    }
  }
}
