package app.contract;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;

@SuppressWarnings("FutureReturnValueIgnored") // The outcome of an abort shows in the request.
public final class JettyClient extends Client {
  private final HttpClient client = new HttpClient();

  public JettyClient() throws Exception {
    if (CONNECT_MILLIS > 0) {
      client.setConnectTimeout(CONNECT_MILLIS);
    }
    client.start();
  }

  @Override
  protected void call(String url) throws Exception {
    client.GET(url);
  }

  @Override
  protected Future<?> start(String url) {
    return send(client.newRequest(url));
  }

  /** Cancelling the future aborts the request. */
  public static CompletableFuture<Void> send(Request request) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    request.send(
        result -> {
          if (result.isFailed()) {
            done.completeExceptionally(result.getFailure());
          } else {
            done.complete(null);
          }
        });
    done.exceptionally(
        failure -> {
          request.abort(failure);
          return null;
        });
    return done;
  }

  @Override
  protected AutoCloseable open(String url) throws Exception {
    InputStreamResponseListener listener = new InputStreamResponseListener();
    Request request = client.newRequest(url);
    request.send(listener);
    listener.get(1, TimeUnit.MINUTES);
    return () -> request.abort(new Exception("abandoned"));
  }
}
