package app.http;

import app.support.Program;
import app.support.Tasks;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Calls through the JDK's own clients. An {@code api} is the name of an {@link Api}. */
public final class JdkCalls {
  private static final byte[] UPLOAD = new byte[20_000];

  private final HttpClient client =
      HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();
  private final Map<String, Future<?>> futures = new HashMap<>();
  private final Map<String, Thread> threads = new HashMap<>();

  /** Stays reachable, so that only the call's end can return its permit. */
  private Object kept;

  private InputStream body;

  public static void main(String[] args) throws Exception {
    Program.serve(new JdkCalls());
  }

  /** Asynchronous calls all start in this one thread. */
  public void burst(String api, String url, int calls) throws Exception {
    if (Api.valueOf(api) != Api.SEND_ASYNC) {
      Tasks.burst(calls, () -> exchange(api, "GET", url));
      return;
    }
    List<Future<?>> responses = new ArrayList<>();
    for (int i = 0; i < calls; i++) {
      responses.add(client.sendAsync(request(url).build(), BodyHandlers.ofString()));
    }
    Tasks.tally(responses);
  }

  /** Fetches space-separated URLs one after another. */
  public void crawl(String api, String urls) {
    Tasks.attempt(
        "crawl",
        () -> {
          for (String url : urls.split(" ", -1)) {
            exchange(api, "GET", url);
          }
        });
  }

  /** Reports the {@code result}, and the {@code response} as status and body length. */
  public void fetch(String api, String method, String url) {
    Tasks.attempt("result", () -> Program.figure("response", exchange(api, method, url)));
  }

  public void fetchWithin(String api, String url, int millis) {
    Duration timeout = Duration.ofMillis(millis);
    Tasks.attempt(
        "result",
        () -> {
          if (Api.valueOf(api) == Api.URL_CONNECTION) {
            HttpURLConnection connection = connection(url);
            kept = connection;
            connection.setReadTimeout(millis);
            connection.getInputStream().close();
          } else {
            send(api, request(url).timeout(timeout).build(), BodyHandlers.discarding());
          }
        });
  }

  public void fetchWithThrowingHandler(String api, String url) {
    BodyHandler<Void> handler =
        info -> {
          throw new IllegalStateException("no handler");
        };
    Tasks.attempt("result", () -> send(api, request(url).build(), handler));
  }

  public void firstLine(String url) throws Exception {
    try (Stream<String> lines = client.send(request(url).build(), BodyHandlers.ofLines()).body()) {
      Program.figure("line", lines.findFirst().orElseThrow().length());
    }
  }

  public void statusOnly(String url) throws IOException {
    HttpURLConnection connection = connection(url);
    kept = connection;
    Program.figure("status", connection.getResponseCode());
  }

  /** Starts a call and reads the first byte of its body. */
  public void open(String api, String url) throws Exception {
    if (Api.valueOf(api) == Api.URL_CONNECTION) {
      HttpURLConnection connection = connection(url);
      kept = connection;
      body = connection.getInputStream();
    } else {
      body = send(api, request(url).build(), BodyHandlers.ofInputStream()).body();
    }
    Program.figure("first", (char) body.read());
  }

  public void readToEnd() throws IOException {
    Program.figure("rest", body.readAllBytes().length);
  }

  public void closeBody() throws InterruptedException {
    Tasks.start("closer", body::close).join();
  }

  public void disconnect() {
    ((HttpURLConnection) kept).disconnect();
  }

  /** Starts a call in a thread; its outcome becomes the figure {@code name}. */
  public void begin(String api, String name, String url) {
    threads.put(name, Tasks.start(name, () -> exchange(api, "GET", url)));
  }

  /** As {@link #begin}, for a call that is expected to wait. */
  public void enqueue(String api, String name, String url) throws InterruptedException {
    threads.put(name, Tasks.startAndPark(name, () -> exchange(api, "GET", url)));
  }

  public void interrupt(String name) {
    threads.get(name).interrupt();
  }

  /** Keeps the client's own future, or a stage derived from it. */
  public void beginAsync(String name, String url, boolean derived) {
    CompletableFuture<HttpResponse<String>> response =
        client.sendAsync(request(url).build(), BodyHandlers.ofString());
    Future<?> future = derived ? response.thenApply(HttpResponse::body) : response;
    futures.put(name, future);
    Tasks.start(name, future::get);
  }

  public void cancel(String name) {
    futures.get(name).cancel(true);
  }

  private String exchange(String api, String method, String url) throws Exception {
    boolean upload = method.equals("POST");
    if (Api.valueOf(api) != Api.URL_CONNECTION) {
      var publisher = upload ? BodyPublishers.ofByteArray(UPLOAD) : BodyPublishers.noBody();
      var response =
          send(api, request(url).method(method, publisher).build(), BodyHandlers.ofByteArray());
      return response.statusCode() + " " + response.body().length;
    }
    HttpURLConnection connection = connection(url);
    connection.setRequestMethod(method);
    if (upload) {
      connection.setDoOutput(true);
      connection.setChunkedStreamingMode(0);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(UPLOAD);
      }
    }
    int status = connection.getResponseCode();
    try (InputStream in =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      return status + " " + in.readAllBytes().length;
    }
  }

  private <T> HttpResponse<T> send(String api, HttpRequest request, BodyHandler<T> handler)
      throws Exception {
    return Api.valueOf(api) == Api.SEND
        ? client.send(request, handler)
        : client.sendAsync(request, handler).get();
  }

  private static HttpRequest.Builder request(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }

  private static HttpURLConnection connection(String url) throws IOException {
    return (HttpURLConnection) URI.create(url).toURL().openConnection();
  }
}
