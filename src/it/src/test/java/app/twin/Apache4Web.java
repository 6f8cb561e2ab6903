package app.twin;

import app.twin.Source.Receiver;
import app.twin.Workload.Target;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.http.HttpResponse;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.nio.client.CloseableHttpAsyncClient;
import org.apache.http.impl.nio.client.HttpAsyncClients;
import org.apache.http.util.EntityUtils;

final class Apache4Web {
  private Apache4Web() {}

  private static RequestConfig config(Target target) {
    return RequestConfig.custom()
        .setConnectionRequestTimeout(target.timeoutMillis())
        .setSocketTimeout(target.timeoutMillis())
        .build();
  }

  static final class Classic implements Web.Blocking {
    private final CloseableHttpClient client;

    Classic(Target target, int total) {
      client =
          HttpClients.custom()
              .setDefaultRequestConfig(config(target))
              .setMaxConnPerRoute(target.size())
              .setMaxConnTotal(total)
              .build();
    }

    @Override
    public InputStream get(String url, Receiver<InputStream> receiver) throws Exception {
      return receiver.takeAndReturn(client.execute(new HttpGet(url)).getEntity().getContent());
    }

    @Override
    public void close() throws IOException {
      client.close();
    }
  }

  static final class Nio implements Web.Async {
    private final CloseableHttpAsyncClient client;

    Nio(Target target, int total) {
      client =
          HttpAsyncClients.custom()
              .setDefaultRequestConfig(config(target))
              .setMaxConnPerRoute(target.size())
              .setMaxConnTotal(total)
              .build();
      client.start();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
    public CompletableFuture<Integer> start(String url) {
      CompletableFuture<Integer> length = new CompletableFuture<>();
      client.execute(
          new HttpGet(url),
          new FutureCallback<>() {
            @Override
            public void completed(HttpResponse response) {
              try {
                length.complete(EntityUtils.toByteArray(response.getEntity()).length);
              } catch (IOException e) {
                failed(e);
              }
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
    public void close() throws IOException {
      client.close();
    }
  }
}
