package dev.sluice.bench;

import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** A throw-away Redis server on loopback. */
final class RedisServer implements AutoCloseable {
  private static final int START_ATTEMPTS = 200;

  /** What the server has done since it started. */
  record Work(double cpuSeconds, long scripts, long bytes) {}

  private final String port;
  private final Process process;

  RedisServer() throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = Integer.toString(free.getLocalPort());
    }
    String options = "--bind 127.0.0.1 --tcp-backlog 4096 --loglevel warning --port " + port;
    List<String> command = new ArrayList<>(List.of("redis-server", "--save", ""));
    command.addAll(List.of(options.split(" ")));
    process = Programs.start(command);
    for (int attempt = 1; ; attempt++) {
      try {
        ask("PING", "ready");
        return;
      } catch (IOException notYet) {
        if (attempt == START_ATTEMPTS) {
          close();
          throw notYet;
        }
        Thread.sleep(50);
      }
    }
  }

  String url() {
    return "redis://127.0.0.1:" + port;
  }

  Work work() throws IOException, InterruptedException {
    Properties info = new Properties();
    info.load(new StringReader(ask("INFO", "everything")));
    return new Work(
        Double.parseDouble(info.getProperty("used_cpu_sys"))
            + Double.parseDouble(info.getProperty("used_cpu_user")),
        Long.parseLong(info.getProperty("cmdstat_evalsha").split("[=,]", -1)[1]),
        Long.parseLong(info.getProperty("total_net_input_bytes"))
            + Long.parseLong(info.getProperty("total_net_output_bytes")));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private String ask(String command, String argument) throws IOException, InterruptedException {
    return Programs.run(List.of("redis-cli", "-h", "127.0.0.1", "-p", port, command, argument));
  }
}
