package bench.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.concurrent.atomic.AtomicBoolean;

/** Calls a URL in a loop, from as many threads as its latest line of input says. */
public final class Callers {
  private Callers() {}

  public static void main(String[] args) throws IOException {
    System.setProperty("http.maxConnections", "100");
    URI url = URI.create(args[0]);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    AtomicBoolean current = new AtomicBoolean();
    for (String line; (line = input.readLine()) != null; ) {
      current.set(false);
      AtomicBoolean wanted = new AtomicBoolean(true);
      for (int i = Integer.parseInt(line); i > 0; i--) {
        new Thread(() -> callWhile(wanted, url)).start();
      }
      current = wanted;
    }
    System.exit(0);
  }

  private static void callWhile(AtomicBoolean wanted, URI url) {
    while (wanted.get()) {
      try (InputStream body = url.toURL().openStream()) {
        body.readAllBytes();
      } catch (IOException e) {
        e.printStackTrace();
        System.exit(1);
      }
    }
  }
}
