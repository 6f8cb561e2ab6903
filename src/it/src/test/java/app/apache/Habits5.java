package app.apache;

import java.io.IOException;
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

  @Override
  Request request(String url) {
    HttpGet get = new HttpGet(url);
    return new Request(() -> bodyOf(client.executeOpen(null, get, null).getEntity()), get::abort);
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
