package app.contract;

import java.io.Closeable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.core5.http.HttpResponseInterceptor;
import org.apache.hc.core5.io.CloseMode;

public final class Apache5AsyncClient extends ApacheClient {
  private final PoolingAsyncClientConnectionManager pool =
      new PoolingAsyncClientConnectionManager();
  private final CloseableHttpAsyncClient client;
  private volatile AsyncExecRuntime latest;
  private volatile CompletableFuture<AsyncExecRuntime> answered = new CompletableFuture<>();

  public Apache5AsyncClient() {
    this(Sizes.ROOMY);
  }

  public Apache5AsyncClient(Sizes sizes) {
    pool.setMaxTotal(sizes.total());
    pool.setDefaultMaxPerRoute(sizes.perRoute());
    HttpResponseInterceptor onHeaders = (response, entity, context) -> answered.complete(latest);
    client =
        HttpAsyncClients.custom()
            .setDefaultRequestConfig(Apache5Client.config(sizes))
            .setConnectionManager(pool)
            .addExecInterceptorFirst(
                "latest",
                (request, body, scope, chain, callback) -> {
                  latest = scope.execRuntime;
                  chain.proceed(request, body, scope, callback);
                })
            .addResponseInterceptorLast(onHeaders)
            .disableAutomaticRetries()
            .build();
    client.start();
  }

  @Override
  String pending() {
    return pool.getRoutes().stream().mapToInt(route -> pool.getStats(route).getPending()).sum()
        + " "
        + pool.getTotalStats().getPending();
  }

  @Override
  Closeable client() {
    return () -> client.close(CloseMode.IMMEDIATE);
  }

  @Override
  protected void call(String url) throws Exception {
    start(url).get();
  }

  @Override
  protected Future<?> start(String url) {
    return client.execute(SimpleRequestBuilder.get(url).build(), null);
  }

  /** Cancelling the future need not stop an exchange that is under way. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  protected AutoCloseable open(String url) throws Exception {
    answered = new CompletableFuture<>();
    start(url);
    return answered.get()::discardEndpoint;
  }
}
