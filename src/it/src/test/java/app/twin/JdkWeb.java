package app.twin;

import app.twin.Source.Receiver;
import app.twin.Workload.Target;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

final class JdkWeb implements Web.Blocking, Web.Async {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Duration timeout;

  JdkWeb(Target target) {
    timeout = Duration.ofMillis(target.timeoutMillis());
  }

  @Override
  public InputStream get(String url, Receiver<InputStream> receiver) throws Exception {
    return receiver.takeAndReturn(client.send(request(url), BodyHandlers.ofInputStream()).body());
  }

  @Override
  public CompletableFuture<Integer> start(String url) {
    return client
        .sendAsync(request(url), BodyHandlers.ofByteArray())
        .thenApply(response -> response.body().length);
  }

  /** Before Java 21, only a collection closes a client. */
  @Override
  public void close() throws Exception {
    if (client instanceof AutoCloseable closeable) {
      closeable.close();
    }
  }

  private HttpRequest request(String url) {
    return HttpRequest.newBuilder(URI.create(url)).timeout(timeout).build();
  }
}
