package app.soak;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.Future;

/** The soak's calls to one origin. Each takes the orders for the server. */
final class Http {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String prefix;

  Http(String prefix) {
    this.prefix = prefix;
  }

  void send(String orders) throws IOException, InterruptedException {
    client.send(request(orders).build(), BodyHandlers.ofString());
  }

  void sendWithin(String orders, Duration timeout) throws IOException, InterruptedException {
    client.send(request(orders).timeout(timeout).build(), BodyHandlers.ofString());
  }

  Future<?> sendAsync(String orders) {
    return client.sendAsync(request(orders).build(), BodyHandlers.ofString());
  }

  InputStream stream(String orders) throws IOException, InterruptedException {
    return client.send(request(orders).build(), BodyHandlers.ofInputStream()).body();
  }

  InputStream openUrl(String orders) throws IOException {
    return URI.create(prefix + orders).toURL().openStream();
  }

  void readUrl(String orders) throws IOException {
    try (InputStream body = openUrl(orders)) {
      body.readAllBytes();
    }
  }

  private HttpRequest.Builder request(String orders) {
    return HttpRequest.newBuilder(URI.create(prefix + orders));
  }
}
