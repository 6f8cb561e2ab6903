package app.harness;

import app.support.Program;
import app.support.Tasks;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Exercises the harness itself. */
public final class Probe {
  public static void main(String[] args) throws Exception {
    Program.serve(new Probe());
  }

  public void locate(String className) {
    Program.figure(
        "location", ClassLoader.getSystemResource(className.replace('.', '/') + ".class"));
  }

  public void complain(String line) {
    System.err.println(line.replace("|", System.lineSeparator()));
  }

  /** Keeps up to {@code count} responses open together. */
  public void hoard(String url, int count) {
    List<InputStream> bodies = new ArrayList<>();
    Tasks.attempt(
        "hoard",
        () -> {
          while (bodies.size() < count) {
            bodies.add(URI.create(url).toURL().openStream());
          }
        });
  }

  public void fetch(String url, int count) throws Exception {
    Tasks.burst(
        count,
        () -> {
          try (InputStream body = URI.create(url).toURL().openStream()) {
            body.readAllBytes();
          }
        });
  }
}
