package app.apache;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.ChainElement;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.BasicHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.util.Timeout;

public final class Habits5 extends Habits {
  private final CloseableHttpClient client =
      HttpClients.custom()
          .setConnectionManager(
              new PoolingHttpClientConnectionManager() {
                @Override
                public LeaseRequest lease(String id, HttpRoute route, Timeout wait, Object state) {
                  countLease();
                  return super.lease(id, route, wait, state);
                }
              })
          .addExecInterceptorBefore(
              ChainElement.MAIN_TRANSPORT.name(),
              "token",
              (request, scope, chain) -> {
                whileLeased(scope.route.getTargetHost().toURI() + request.getPath());
                return chain.proceed(request, scope);
              })
          .build();
  private CloseableHttpClient intercepting;

  @Override
  Request request(String url) {
    HttpGet get = new HttpGet(url);
    return new Request(() -> bodyOf(client.executeOpen(null, get, null).getEntity()), get::abort);
  }

  @Override
  InputStream intercept(String url) throws IOException {
    List<InputStream> seen = new ArrayList<>();
    intercepting =
        HttpClients.custom()
            .addResponseInterceptorFirst(
                (response, entity, context) -> seen.add(((HttpEntity) entity).getContent()))
            .build();
    intercepting.executeOpen(null, new HttpGet(url), null);
    return seen.get(0);
  }

  @Override
  void fetchUnpooled(String url) throws IOException {
    HttpClients.createMinimal(new BasicHttpClientConnectionManager())
        .execute(new HttpGet(url), new BasicHttpClientResponseHandler());
  }

  private static Body bodyOf(HttpEntity entity) {
    return entity == null ? null : new Body(entity::getContent, entity::writeTo);
  }
}
