package app.apache;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.http.HttpClientConnection;
import org.apache.http.HttpEntity;
import org.apache.http.HttpException;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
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
import org.apache.http.protocol.HttpContext;
import org.apache.http.protocol.HttpRequestExecutor;

public final class Habits4 extends Habits {
  private final CloseableHttpClient client;
  private CloseableHttpClient intercepting;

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
  InputStream intercept(String url) throws IOException {
    List<InputStream> seen = new ArrayList<>();
    HttpRequestExecutor executor =
        new HttpRequestExecutor() {
          @Override
          public HttpResponse execute(
              HttpRequest request, HttpClientConnection connection, HttpContext context)
              throws IOException, HttpException {
            HttpResponse response = super.execute(request, connection, context);
            seen.add(response.getEntity().getContent());
            return response;
          }
        };
    intercepting = HttpClients.custom().setRequestExecutor(executor).build();
    intercepting.execute(new HttpGet(url));
    return seen.get(0);
  }

  @Override
  void fetchUnpooled(String url) throws IOException {
    HttpClients.createMinimal(new BasicHttpClientConnectionManager())
        .execute(new HttpGet(url), new BasicResponseHandler());
  }
}
