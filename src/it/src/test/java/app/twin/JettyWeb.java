package app.twin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import app.twin.Source.Receiver;
import app.twin.Workload.Target;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;

final class JettyWeb implements Web.Blocking, Web.Async {
  private final HttpClient client = new HttpClient();
  private final int timeoutMillis;

  JettyWeb(Target target) throws Exception {
    timeoutMillis = target.timeoutMillis();
    client.setMaxConnectionsPerDestination(target.size());
    client.start();
  }

  @Override
  public InputStream get(String url, Receiver<InputStream> receiver) throws Exception {
    InputStreamResponseListener listener = new InputStreamResponseListener();
    request(url).send(listener);
    listener.get(1, MINUTES);
    return receiver.takeAndReturn(listener.getInputStream());
  }

  @Override
  public CompletableFuture<Integer> start(String url) {
    return new CompletableResponseListener(request(url))
        .send()
        .thenApply(response -> response.getContent().length);
  }

  @Override
  public void close() throws Exception {
    client.stop();
  }

  private Request request(String url) {
    return client.newRequest(url).timeout(timeoutMillis, MILLISECONDS);
  }
}
