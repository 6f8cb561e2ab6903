package dev.sluice.it.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;
import java.util.function.Predicate;

/** A fork's monitoring endpoint, as a client sees it. */
public record Monitor(int port) {
  /** The setting that {@link #of} needs. */
  public static final String ANY_PORT = "monitor.port=0";

  static final ObjectMapper JSON = new ObjectMapper();

  private static final String ANNOUNCEMENT = "[sluice] the monitor is on port ";

  public static Monitor of(Jvm jvm) {
    jvm.await("the monitor's port", () -> jvm.stderr().contains(ANNOUNCEMENT));
    String line = jvm.stderr().lines().filter(l -> l.startsWith(ANNOUNCEMENT)).findAny().get();
    return new Monitor(Integer.parseInt(line.substring(ANNOUNCEMENT.length())));
  }

  public String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  public String get(String path) {
    return fetch(url(path));
  }

  public JsonNode status() {
    return fetchJson(url("/status"));
  }

  /** Returns the first status of which the condition holds. */
  public JsonNode awaitStatus(String what, Predicate<JsonNode> condition) {
    JsonNode[] latest = new JsonNode[1];
    Wait.until(
        what,
        () -> {
          latest[0] = status();
          return condition.test(latest[0]);
        });
    return latest[0];
  }

  static JsonNode fetchJson(String url) {
    try {
      return JSON.readTree(fetch(url));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String fetch(String url) {
    try {
      URLConnection connection = URI.create(url).toURL().openConnection();
      connection.setReadTimeout((int) Wait.DEADLINE.toMillis());
      connection.setRequestProperty("Accept", "*/*");
      try (InputStream body = connection.getInputStream()) {
        return new String(body.readAllBytes(), UTF_8);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For a server that may not be up yet, or may not have the path yet. */
  static boolean answers(String url) {
    try {
      return !fetch(url).isEmpty();
    } catch (UncheckedIOException notYet) {
      return false;
    }
  }
}
