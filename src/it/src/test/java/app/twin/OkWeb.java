package app.twin;

import app.contract.OkClient;
import app.twin.Source.Receiver;
import app.twin.Workload.Target;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Response;

final class OkWeb implements Web.Blocking, Web.Async {
  private final OkHttpClient client;

  /** Every origin is on one host, so the limit for a host is the total. */
  OkWeb(Target target, int total) {
    Duration timeout = Duration.ofMillis(target.timeoutMillis());
    client = new OkHttpClient.Builder().connectTimeout(timeout).readTimeout(timeout).build();
    client.dispatcher().setMaxRequests(total);
    client.dispatcher().setMaxRequestsPerHost(total);
  }

  @Override
  public InputStream get(String url, Receiver<InputStream> receiver) throws Exception {
    return receiver.takeAndReturn(OkClient.get(client, url).execute().body().byteStream());
  }

  @Override
  public CompletableFuture<Integer> start(String url) {
    CompletableFuture<Integer> length = new CompletableFuture<>();
    OkClient.get(client, url)
        .enqueue(
            new Callback() {
              @Override
              public void onResponse(Call call, Response response) {
                try (response) {
                  length.complete(response.body().bytes().length);
                } catch (IOException e) {
                  length.completeExceptionally(e);
                }
              }

              @Override
              public void onFailure(Call call, IOException e) {
                length.completeExceptionally(e);
              }
            });
    return length;
  }

  @Override
  public void close() {
    client.dispatcher().executorService().shutdown();
    client.connectionPool().evictAll();
  }
}
