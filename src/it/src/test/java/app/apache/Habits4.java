package app.apache;

import java.io.IOException;
import org.apache.http.HttpEntity;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.conn.ConnectionRequest;
import org.apache.http.conn.routing.HttpRoute;
import org.apache.http.impl.DefaultConnectionReuseStrategy;
import org.apache.http.impl.client.BasicResponseHandler;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.BasicHttpClientConnectionManager;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;
import org.apache.http.protocol.BasicHttpContext;

public final class Habits4 extends Habits {
  private final CloseableHttpClient client;

  public Habits4() {
    PoolingHttpClientConnectionManager counting =
        new PoolingHttpClientConnectionManager() {
          @Override
          public ConnectionRequest requestConnection(HttpRoute route, Object state) {
            countLease();
            return super.requestConnection(route, state);
          }
        };
    counting.setDefaultMaxPerRoute(5);
    client =
        HttpClients.custom()
            .setConnectionManager(counting)
            .setConnectionReuseStrategy(
                (response, context) -> {
                  whileLeased((String) context.getAttribute("url"));
                  return DefaultConnectionReuseStrategy.INSTANCE.keepAlive(response, context);
                })
            .build();
  }

  @Override
  Request request(String url) {
    HttpGet get = new HttpGet(url);
    return new Request(
        () -> {
          BasicHttpContext context = new BasicHttpContext();
          context.setAttribute("url", url);
          HttpEntity entity = client.execute(get, context).getEntity();
          return entity == null ? null : new Body(entity::getContent, entity::writeTo);
        },
        get::abort);
  }

  @Override
  void fetchUnpooled(String url) throws IOException {
    HttpClients.createMinimal(new BasicHttpClientConnectionManager())
        .execute(new HttpGet(url), new BasicResponseHandler());
  }
}
