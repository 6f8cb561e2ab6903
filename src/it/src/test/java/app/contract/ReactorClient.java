package app.contract;

import io.netty.channel.ChannelOption;
import java.util.concurrent.Future;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClient;

public final class ReactorClient extends Client {
  private final HttpClient client =
      HttpClient.create()
          .option(
              ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS > 0 ? CONNECT_MILLIS : 30_000);

  @Override
  protected void call(String url) throws Exception {
    start(url).get();
  }

  @Override
  protected Future<?> start(String url) {
    return client.get().uri(url).responseContent().aggregate().asString().toFuture();
  }

  @Override
  protected AutoCloseable open(String url) {
    Connection connection =
        client.get().uri(url).responseConnection((response, open) -> Mono.just(open)).blockLast();
    return connection::dispose;
  }
}
