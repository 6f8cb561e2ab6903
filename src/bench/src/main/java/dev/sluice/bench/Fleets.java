package dev.sluice.bench;

import bench.app.Callers;
import dev.sluice.bench.micro.BorrowBenchmark;
import dev.sluice.fleet.SimulatedFleet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.RunnerException;

/** What a fleet limit costs, how much of it gets used, and how far it scales. */
final class Fleets {
  private static final int LIMIT = 50;
  private static final int[] CALLERS = {100, 10, 3, 1, 0};
  private static final int SHIFT_MILLIS = 5000;
  private static final int SAMPLE_MILLIS = 10;
  private static final int MEMBERS = Integer.getInteger("bench.members", 1000);
  private static final int SHIFTS = 5;
  private static final int STEADY_MILLIS = 5000;

  private Fleets() {}

  static List<Row> borrow() throws Exception {
    try (RedisServer redis = new RedisServer()) {
      double local = borrowNanos("jdbc.limit=8");
      double shared = borrowNanos("jdbc.fleet-limit=8,fleet.url=" + redis.url());
      return List.of(
          new Row("Borrow under a fleet limit", "ns", shared, "a local limit", local, 1.1));
    }
  }

  /** Five JVMs with very unequal demand, which moves on to the next JVM every few seconds. */
  static List<Row> use() throws Exception {
    List<Process> replicas = new ArrayList<>();
    try (RedisServer redis = new RedisServer();
        Upstream upstream = new Upstream()) {
      try {
        // Five optimising compilers would take the processors from the calls being measured.
        List<String> options =
            new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        options.addAll(agent("http.fleet-limit=" + LIMIT + ",fleet.url=" + redis.url()));
        while (replicas.size() < CALLERS.length) {
          replicas.add(Programs.start(Programs.java(options, Callers.class, upstream.url())));
        }
        shift(replicas, 0);
        millisUntil(() -> upstream.active() >= LIMIT);
        Thread.sleep(SHIFT_MILLIS);
        double inUse = 0;
        for (int step = 1; step < CALLERS.length; step++) {
          shift(replicas, step);
          inUse += meanInProgress(upstream) / (CALLERS.length - 1);
        }
        double unused = 100 * (1 - inUse / LIMIT);
        return List.of(
            new Row("Fleet limit left unused, skewed demand", "%", unused, "the bound", 10, 1),
            new Row("Most calls at once from five JVMs", "", upstream.peak(), "limit", LIMIT, 1));
      } finally {
        replicas.forEach(replica -> replica.destroyForcibly().onExit().join());
      }
    }
  }

  static List<Row> scale() throws Exception {
    try (RedisServer redis = new RedisServer();
        SimulatedFleet fleet = new SimulatedFleet(redis.url(), MEMBERS)) {
      millisUntil(fleet::isBalanced);
      RedisServer.Work before = redis.work();
      long start = System.nanoTime();
      Thread.sleep(STEADY_MILLIS);
      RedisServer.Work after = redis.work();
      double seconds = (System.nanoTime() - start) / 1e9;
      Samples rebalancing = new Samples();
      for (int i = 0; i < SHIFTS; i++) {
        fleet.shiftDemand();
        rebalancing.add(millisUntil(fleet::isBalanced));
        Thread.sleep(500);
      }
      String name = "Fleet of " + MEMBERS + ", ";
      double busy = 100 * (after.cpuSeconds() - before.cpuSeconds()) / seconds;
      double scripts = (after.scripts() - before.scripts()) / seconds;
      double kilobytes = (after.bytes() - before.bytes()) / seconds / 1000;
      return List.of(
          new Row(name + "Redis's processor time", "%", busy, "one core", 100, Row.NO_GOAL),
          new Row(name + "round trips", "a second", scripts, "one each", MEMBERS, Row.NO_GOAL),
          new Row(name + "traffic", "kB/s", kilobytes, "1 kB/s each", MEMBERS, Row.NO_GOAL),
          new Row(name + "time to rebalance", "ms", rebalancing.median(), "the bound", 1000, 1),
          new Row(name + "most permits in use", "", fleet.peak(), "limit", fleet.limit(), 1));
    }
  }

  private static double borrowNanos(String settings) throws RunnerException {
    return Micro.run(
            Micro.options(BorrowBenchmark.class, "borrow", agent(settings))
                .measurementIterations(4))
        .nanos();
  }

  private static List<String> agent(String settings) {
    return List.of(Programs.SLUICE.get(0) + "=" + settings);
  }

  private static void shift(List<Process> replicas, int step) throws IOException {
    for (int i = 0; i < replicas.size(); i++) {
      String line = CALLERS[(i + step) % CALLERS.length] + "\n";
      replicas.get(i).getOutputStream().write(line.getBytes(StandardCharsets.UTF_8));
      replicas.get(i).getOutputStream().flush();
    }
  }

  private static double meanInProgress(Upstream upstream) throws InterruptedException {
    int samples = SHIFT_MILLIS / SAMPLE_MILLIS;
    double sum = 0;
    for (int i = 0; i < samples; i++) {
      Thread.sleep(SAMPLE_MILLIS);
      sum += upstream.active();
    }
    return sum / samples;
  }

  private static double millisUntil(Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > 60e9) {
        throw new IllegalStateException("The fleet did not balance within a minute");
      }
      Thread.sleep(SAMPLE_MILLIS);
    }
    return (System.nanoTime() - start) / 1e6;
  }
}
