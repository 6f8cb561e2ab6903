package dev.sluice.bench;

import dev.sluice.bench.micro.BorrowBenchmark;
import dev.sluice.bench.micro.CrowdBenchmark;
import dev.sluice.bench.micro.GateBenchmark;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The measurements that JMH makes: the median of two forks of five one-second iterations. */
final class Micro {
  private static final int MOST_BYTES_PER_BORROW = 128;

  record Cost(double nanos, double bytes) {}

  private Micro() {}

  static List<Row> flood() throws RunnerException {
    String work = "HikariCP borrow and return in a flood";
    Cost bare = run(options(BorrowBenchmark.class, "borrow", Programs.BARE));
    Cost sluice = run(options(BorrowBenchmark.class, "borrow", Programs.SLUICE));
    Cost own =
        run(
            options(BorrowBenchmark.class, "borrow", Programs.BARE)
                .param("leakDetectionThreshold", "60000"));
    return List.of(
        new Row(work, "ns", sluice.nanos, "bare", bare.nanos, 2),
        new Row(work, "ns", sluice.nanos, "its own leak detection", own.nanos, Row.NO_GOAL),
        new Row("Allocated per borrow", "B", sluice.bytes, "the bound", MOST_BYTES_PER_BORROW, 1),
        new Row(
            "Allocated per borrow",
            "B",
            sluice.bytes,
            "its own leak detection",
            own.bytes,
            Row.NO_GOAL));
  }

  static List<Row> gate() throws RunnerException {
    String work = "Gate, take and return";
    double sluice = nanos(GateBenchmark.class, "sluice");
    return List.of(
        new Row(
            work, "ns", sluice, "Resilience4j", nanos(GateBenchmark.class, "resilience4j"), 1.5),
        new Row(
            work, "ns", sluice, "Failsafe", nanos(GateBenchmark.class, "failsafe"), Row.NO_GOAL),
        new Row(work, "ns", sluice, "Netflix", nanos(GateBenchmark.class, "netflix"), Row.NO_GOAL),
        new Row(
            work, "ns", sluice, "Sentinel", nanos(GateBenchmark.class, "sentinel"), Row.NO_GOAL));
  }

  static List<Row> crowd() throws RunnerException {
    String work = "Gate, 10,000 virtual threads on 10 permits";
    double sluice = nanos(CrowdBenchmark.class, "sluice");
    return List.of(
        new Row(work, "ns", sluice, "fair Semaphore", nanos(CrowdBenchmark.class, "semaphore"), 1),
        new Row(
            work, "ns", sluice, "Resilience4j", nanos(CrowdBenchmark.class, "resilience4j"), 1));
  }

  private static double nanos(Class<?> benchmark, String method) throws RunnerException {
    return run(options(benchmark, method, Programs.BARE)).nanos;
  }

  static ChainedOptionsBuilder options(Class<?> benchmark, String method, List<String> jvmOptions) {
    List<String> jvm = new ArrayList<>(jvmOptions);
    jvm.add("-Dcsp.sentinel.log.dir=" + Programs.TARGET.resolve("sentinel"));
    return new OptionsBuilder()
        .include(Pattern.quote(benchmark.getName() + "." + method) + "$")
        .jvmArgs(jvm.toArray(String[]::new))
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .forks(2)
        .warmupIterations(3)
        .warmupTime(TimeValue.seconds(1))
        .measurementIterations(5)
        .measurementTime(TimeValue.seconds(1))
        .addProfiler(GCProfiler.class)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  static Cost run(ChainedOptionsBuilder options) throws RunnerException {
    RunResult result = new Runner(options.build()).runSingle();
    Samples nanos = new Samples();
    for (BenchmarkResult fork : result.getBenchmarkResults()) {
      fork.getIterationResults().forEach(one -> nanos.add(one.getPrimaryResult().getScore()));
    }
    nanos.print("ns for " + result.getPrimaryResult().getLabel());
    return new Cost(
        nanos.median(),
        Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
            .getStatistics()
            .getPercentile(50));
  }
}
