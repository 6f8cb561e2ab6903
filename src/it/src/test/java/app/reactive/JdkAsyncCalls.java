package app.reactive;

import app.support.Program;
import app.support.Tasks;
import java.net.CookieManager;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

public final class JdkAsyncCalls extends Calls {
  private HttpClient client = builder().build();

  @Override
  public void use(String style) {
    client = builder().build();
  }

  @Override
  public void useProxy(int port) {
    client =
        builder()
            .proxy(ProxySelector.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)))
            .build();
  }

  @Override
  public void openWebSocket(String url, String word) {
    WebSocket.Listener listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            Program.figure("echo", text);
            return null;
          }
        };
    WebSocket socket = client.newWebSocketBuilder().buildAsync(URI.create(url), listener).join();
    socket.sendText(word, true).join();
  }

  @Override
  protected CompletableFuture<?> get(String url) {
    return client.sendAsync(request(url).build(), BodyHandlers.ofString());
  }

  @Override
  protected CompletableFuture<?> getWithin(String url, int millis) {
    HttpRequest request = request(url).timeout(Duration.ofMillis(millis)).build();
    return client.sendAsync(request, BodyHandlers.ofString());
  }

  /** {@code send} asks the cookie handler on the caller's thread. */
  @Override
  protected Future<?> getTraced(String url) throws InterruptedException {
    CookieManager cookies =
        new CookieManager() {
          @Override
          public Map<String, List<String>> get(URI uri, Map<String, List<String>> headers) {
            Program.figure("span", SPAN.get());
            return Map.of();
          }
        };
    HttpClient traced = builder().cookieHandler(cookies).build();
    String span = SPAN.get();
    FutureTask<?> call =
        new FutureTask<>(
            () -> {
              SPAN.set(span);
              return traced.send(request(url).build(), BodyHandlers.ofString());
            });
    Tasks.startAndPark("traced", call::run);
    return call;
  }

  private static HttpClient.Builder builder() {
    return HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL);
  }

  private static HttpRequest.Builder request(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }
}
