package app.contract;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.apache.http.HttpResponse;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.nio.client.CloseableHttpAsyncClient;
import org.apache.http.impl.nio.client.HttpAsyncClientBuilder;
import org.apache.http.impl.nio.client.HttpAsyncClients;
import org.apache.http.impl.nio.conn.PoolingNHttpClientConnectionManager;
import org.apache.http.impl.nio.reactor.DefaultConnectingIOReactor;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.client.methods.AsyncByteConsumer;
import org.apache.http.nio.client.methods.HttpAsyncMethods;
import org.apache.http.protocol.HttpContext;

public final class Apache4AsyncClient extends ApacheClient {
  private PoolingNHttpClientConnectionManager pool;
  private final CloseableHttpAsyncClient client;

  public Apache4AsyncClient() throws IOException {
    this(Sizes.ROOMY);
  }

  public Apache4AsyncClient(Sizes sizes) throws IOException {
    RequestConfig config =
        RequestConfig.custom()
            .setConnectTimeout(CONNECT_MILLIS)
            .setConnectionRequestTimeout(sizes.leaseMillis())
            .build();
    HttpAsyncClientBuilder builder = HttpAsyncClients.custom().setDefaultRequestConfig(config);
    if (sizes.equals(Sizes.ROOMY)) {
      // The builder then opens the selectors, as it does for most programs.
      builder.setMaxConnTotal(sizes.total()).setMaxConnPerRoute(sizes.perRoute());
    } else {
      pool = new PoolingNHttpClientConnectionManager(new DefaultConnectingIOReactor());
      pool.setDefaultMaxPerRoute(sizes.perRoute());
      pool.setMaxTotal(sizes.total());
      builder.setConnectionManager(pool);
    }
    client = builder.build();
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
    return client;
  }

  @Override
  protected void call(String url) throws Exception {
    start(url).get();
  }

  @Override
  protected Future<?> start(String url) {
    return client.execute(new HttpGet(url), null);
  }

  @Override
  protected AutoCloseable open(String url) throws InterruptedException {
    CountDownLatch answered = new CountDownLatch(1);
    AsyncByteConsumer<Boolean> body =
        new AsyncByteConsumer<>() {
          @Override
          protected void onResponseReceived(HttpResponse response) {
            answered.countDown();
          }

          @Override
          protected void onByteReceived(ByteBuffer bytes, IOControl control) {}

          @Override
          protected Boolean buildResult(HttpContext context) {
            return true;
          }
        };
    Future<?> call = client.execute(HttpAsyncMethods.createGet(url), body, null);
    answered.await();
    return () -> call.cancel(true);
  }
}
