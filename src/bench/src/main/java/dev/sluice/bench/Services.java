package dev.sluice.bench;

import bench.app.Service;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A healthy service under {@code wrk}, with and without the agent.
 *
 * <p>Two JVMs with the same options end up compiled differently, by about as much as the agent
 * costs, and now and then one leaves a hot method to the interpreter. So each side is the median of
 * several, and all take short turns, so that drift hits them alike.
 */
final class Services {
  private static final int JVMS_A_SIDE = 5;

  /** Under full load the JIT gets little time, and needs most of a minute of it to finish. */
  private static final int WARMING_TURNS = 25;

  /** A JVM's wait for its next turn must stay under the 30 s that close its idle sockets. */
  private static final int WARMING_SECONDS = 2;

  private static final int MEASURED_TURNS = 15;
  private static final Pattern RATE = Pattern.compile("Requests/sec:\\s+([\\d.]+)");

  private Services() {}

  static List<Row> measure() throws Exception {
    List<Server> servers = new ArrayList<>();
    try (Postgres database = new Postgres();
        Server upstream = new Server(Programs.BARE)) {
      for (int i = 0; i < JVMS_A_SIDE; i++) {
        servers.add(new Server(Programs.SLUICE, database.url(), upstream.url));
        servers.add(new Server(Programs.BARE, database.url(), upstream.url));
      }
      takeTurns(servers);
    } finally {
      servers.forEach(Server::close);
    }
    return List.of(
        new Row(
            "A request of a healthy service",
            "µs",
            medianOf(servers, Programs.SLUICE, "with the agent"),
            "no agent",
            medianOf(servers, Programs.BARE, "without"),
            1 / 0.98));
  }

  private static void takeTurns(List<Server> servers) throws IOException, InterruptedException {
    for (int turn = 0; turn < WARMING_TURNS; turn++) {
      for (Server server : servers) {
        server.microsPerRequest(WARMING_SECONDS);
      }
    }
    for (int turn = 0; turn < MEASURED_TURNS; turn++) {
      for (Server server : servers) {
        // After a rest, Sluice records the sites of a thousand calls. Steady load has no rests.
        server.microsPerRequest(1);
        server.turns.add(server.microsPerRequest(1));
      }
    }
  }

  /** Also prints each JVM's own figure, to show their spread. */
  private static double medianOf(List<Server> servers, List<String> options, String side) {
    Samples medians = new Samples();
    for (Server server : servers) {
      if (server.options.equals(options)) {
        medians.add(server.turns.median());
        System.err.printf(Locale.ROOT, "  %.1f us %s%n", server.turns.median(), side);
      }
    }
    return medians.median();
  }

  private static final class Server implements AutoCloseable {
    private final List<String> options;
    private final Process process;
    private final String url;
    private final Samples turns = new Samples();

    Server(List<String> options, String... arguments) throws IOException {
      this.options = options;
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
