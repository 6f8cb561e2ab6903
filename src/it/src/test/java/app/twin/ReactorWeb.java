package app.twin;

import app.twin.Workload.Target;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

final class ReactorWeb implements Web.Async {
  private final ConnectionProvider pool;
  private final HttpClient client;

  ReactorWeb(Target target) {
    Duration timeout = Duration.ofMillis(target.timeoutMillis());
    pool =
        ConnectionProvider.builder("twin")
            .maxConnections(target.size())
            .pendingAcquireMaxCount(1000)
            .pendingAcquireTimeout(timeout)
            .build();
    client = HttpClient.create(pool).responseTimeout(timeout);
  }

  @Override
  public CompletableFuture<Integer> start(String url) {
    return client
        .get()
        .uri(url)
        .responseContent()
        .reduce(0, (length, part) -> length + part.readableBytes())
        .toFuture();
  }

  @Override
  public void close() {
    pool.disposeLater().block();
  }
}
