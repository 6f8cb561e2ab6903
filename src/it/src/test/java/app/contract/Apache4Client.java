package app.contract;

import java.io.Closeable;
import java.io.IOException;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.BasicResponseHandler;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;

public final class Apache4Client extends ApacheClient {
  private final PoolingHttpClientConnectionManager pool = new PoolingHttpClientConnectionManager();
  private final CloseableHttpClient client;

  public Apache4Client() {
    this(Sizes.ROOMY);
  }

  public Apache4Client(Sizes sizes) {
    pool.setDefaultMaxPerRoute(sizes.perRoute());
    pool.setMaxTotal(sizes.total());
    client =
        HttpClients.custom()
            .setConnectionManager(pool)
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setConnectTimeout(CONNECT_MILLIS)
                    .setConnectionRequestTimeout(sizes.leaseMillis())
                    .build())
            .build();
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
  protected void call(String url) throws IOException {
    client.execute(new HttpGet(url), new BasicResponseHandler());
  }

  @Override
  protected AutoCloseable open(String url) throws IOException {
    return client.execute(new HttpGet(url));
  }
}
