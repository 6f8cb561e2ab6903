package shop.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;

/** Calls to the catalog server. It echoes the item, so a lost or misplaced answer shows. */
final class Catalog {
  private Catalog() {}

  /** Opens the body with {@code HttpURLConnection}. */
  static InputStream open(URI resource) throws IOException {
    return resource.toURL().openConnection(Proxy.NO_PROXY).getInputStream();
  }

  static void readAndClose(int item, InputStream body) throws IOException {
    try (body) {
      check(item, new String(body.readAllBytes(), UTF_8));
    }
  }

  static void check(int item, String answer) throws IOException {
    if (!answer.equals(String.valueOf(item))) {
      throw new IOException("Wrong answer for item " + item + ": " + answer);
    }
  }
}
