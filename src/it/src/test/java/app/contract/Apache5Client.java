package app.contract;

import java.io.Closeable;
import java.io.IOException;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.core5.util.Timeout;

public final class Apache5Client extends ApacheClient {
  private final PoolingHttpClientConnectionManager pool = new PoolingHttpClientConnectionManager();
  private final CloseableHttpClient client;

  public Apache5Client() {
    this(Sizes.ROOMY);
  }

  public Apache5Client(Sizes sizes) {
    pool.setDefaultMaxPerRoute(sizes.perRoute());
    pool.setMaxTotal(sizes.total());
    client =
        HttpClients.custom()
            .setConnectionManager(pool)
            .setDefaultRequestConfig(config(sizes))
            .disableAutomaticRetries()
            .build();
  }

  @SuppressWarnings("deprecation") // Old versions have no other place for a connect timeout.
  static RequestConfig config(Sizes sizes) {
    Timeout lease = Timeout.ofMilliseconds(sizes.leaseMillis());
    RequestConfig.Builder config = RequestConfig.custom().setConnectionRequestTimeout(lease);
    if (CONNECT_MILLIS > 0) {
      config.setConnectTimeout(Timeout.ofMilliseconds(CONNECT_MILLIS));
    }
    return config.build();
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
    client.execute(new HttpGet(url), new BasicHttpClientResponseHandler());
  }

  /** Closing a response would read its body to the end. Old versions lack {@code executeOpen}. */
  @Override
  @SuppressWarnings("deprecation")
  protected AutoCloseable open(String url) throws IOException {
    HttpGet request = new HttpGet(url);
    client.execute(request);
    return request::cancel;
  }
}
