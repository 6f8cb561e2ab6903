package dev.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import bench.app.Pace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** One JVM of the Spring Boot service, and a client that takes little of the processor from it. */
final class SpringServer implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 60_000;
  private static final byte[] REQUEST =
      "GET /products/1 HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8);

  private final Process process;
  private final Socket socket;
  private final BufferedReader responses;

  /** Returns once the service is listening. */
  SpringServer(List<String> options, Postgres database) throws IOException {
    List<String> all = new ArrayList<>(options);
    // A heap that grows would charge its page faults to whichever turn met them.
    all.addAll(List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"));
    all.add("-Dspring.datasource.url=" + database.url());
    process = Programs.start(Programs.javaJar(all, "../spring/target/catalog.jar"));
    int port = Integer.parseInt(Programs.readLine(process));
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(TIMEOUT_MILLIS);
    responses = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
  }

  /** Sends requests one after another, and returns the JVM's processor time for each, in µs. */
  double flatOut(int count) throws IOException {
    return microsPerRequest(count, () -> {});
  }

  /** As {@link #flatOut}, at an ordinary rate. */
  double paced(int count) throws IOException {
    return microsPerRequest(count, new Pace()::await);
  }

  boolean publishesSluicesTimers() throws IOException {
    URI scrape = URI.create("http://127.0.0.1:" + socket.getPort() + "/actuator/prometheus");
    try (InputStream body = scrape.toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8).contains("sluice_hold_seconds_count");
    }
  }

  @Override
  public void close() throws IOException {
    process.destroy();
    socket.close();
  }

  private double microsPerRequest(int count, Runnable pause) throws IOException {
    ThreadTimes before = ThreadTimes.of(process);
    for (int i = 0; i < count; i++) {
      pause.run();
      request();
    }
    return ThreadTimes.of(process).nanosSince(before) / 1e3 / count;
  }

  private void request() throws IOException {
    socket.getOutputStream().write(REQUEST);
    String status = responses.readLine();
    if (status == null || !status.startsWith("HTTP/1.1 200")) {
      throw new IOException("The service was not healthy: " + status);
    }
    long length = -1;
    for (String header = responses.readLine(); !header.isEmpty(); header = responses.readLine()) {
      if (header.startsWith("Content-Length: ")) {
        length = Long.parseLong(header.substring(header.indexOf(' ') + 1));
      }
    }
    if (length >= 0) {
      responses.skip(length);
    } else {
      while (!responses.readLine().isEmpty()) {} // Chunks of one line each, then an empty line.
    }
  }
}
