package dev.sluice.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** A throw-away PostgreSQL server on loopback. */
final class Postgres implements AutoCloseable {
  private final String folder = run("mktemp", "-d");
  private final int port;

  Postgres() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    run("initdb", "-D", folder, "--username=bench", "--auth=trust", "--no-sync");
    String options = "-h 127.0.0.1 -k '' -c max_connections=300 -p " + port;
    run("pg_ctl", "start", "-w", "-D", folder, "-l", folder + "/log", "-o", options);
  }

  String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=bench";
  }

  @Override
  public void close() throws IOException {
    run("pg_ctl", "stop", "-D", folder, "-m", "immediate");
    run("rm", "-r", folder);
  }

  private static String run(String... words) throws IOException {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) { // PostgreSQL refuses to run as root.
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.addAll(List.of(words));
    try {
      return Programs.run(command);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }
}
