package app.twin;

import app.twin.Source.Receiver;
import app.twin.Workload.Target;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Timeout;

final class Apache5Web {
  private Apache5Web() {}

  private static RequestConfig config(Target target) {
    Timeout timeout = Timeout.ofMilliseconds(target.timeoutMillis());
    return RequestConfig.custom()
        .setConnectionRequestTimeout(timeout)
        .setResponseTimeout(timeout)
        .build();
  }

  static final class Classic implements Web.Blocking {
    private final CloseableHttpClient client;

    Classic(Target target, int total) {
      PoolingHttpClientConnectionManager pool = new PoolingHttpClientConnectionManager();
      pool.setDefaultMaxPerRoute(target.size());
      pool.setMaxTotal(total);
      client =
          HttpClients.custom()
              .setDefaultRequestConfig(config(target))
              .setConnectionManager(pool)
              .build();
    }

    @Override
    public InputStream get(String url, Receiver<InputStream> receiver) throws Exception {
      return receiver.takeAndReturn(
          client.executeOpen(null, new HttpGet(url), null).getEntity().getContent());
    }

    @Override
    public void close() {
      client.close(CloseMode.IMMEDIATE);
    }
  }

  static final class Nio implements Web.Async {
    private final CloseableHttpAsyncClient client;

    Nio(Target target, int total) {
      PoolingAsyncClientConnectionManager pool = new PoolingAsyncClientConnectionManager();
      pool.setDefaultMaxPerRoute(target.size());
      pool.setMaxTotal(total);
      client =
          HttpAsyncClients.custom()
              .setDefaultRequestConfig(config(target))
              .setConnectionManager(pool)
              .build();
      client.start();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
    public CompletableFuture<Integer> start(String url) {
      CompletableFuture<Integer> length = new CompletableFuture<>();
      client.execute(
          SimpleRequestBuilder.get(url).build(),
          new FutureCallback<>() {
            @Override
            public void completed(SimpleHttpResponse response) {
              length.complete(response.getBodyBytes().length);
            }

            @Override
            public void failed(Exception e) {
              length.completeExceptionally(e);
            }

            @Override
            public void cancelled() {
              failed(new CancellationException());
            }
          });
      return length;
    }

    @Override
    public void close() {
      client.close(CloseMode.IMMEDIATE);
    }
  }
}
