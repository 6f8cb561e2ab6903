package app.contract;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.Future;

public class JdkClient extends Client {
  final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofMillis(CONNECT_MILLIS > 0 ? CONNECT_MILLIS : 600_000))
          .build();

  @Override
  protected void call(String url) throws Exception {
    client.send(get(url), BodyHandlers.ofString());
  }

  @Override
  protected AutoCloseable open(String url) throws Exception {
    return client.send(get(url), BodyHandlers.ofInputStream()).body();
  }

  static HttpRequest get(String url) {
    return HttpRequest.newBuilder(URI.create(url)).build();
  }

  public static final class Async extends JdkClient {
    @Override
    protected Future<?> start(String url) {
      return client.sendAsync(get(url), BodyHandlers.ofString());
    }

    @Override
    protected AutoCloseable open(String url) throws Exception {
      return client.sendAsync(get(url), BodyHandlers.ofInputStream()).get().body();
    }
  }
}
