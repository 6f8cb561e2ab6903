package app.contract;

import app.support.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Dispatcher;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

public class OkClient extends Client {
  final OkHttpClient client = roomy().build();

  /** A client whose dispatcher holds no call back, and that waits for a server without end. */
  public static OkHttpClient.Builder roomy() {
    OkHttpClient.Builder builder = new OkHttpClient.Builder().readTimeout(Duration.ZERO);
    if (CONNECT_MILLIS > 0) {
      builder.connectTimeout(Duration.ofMillis(CONNECT_MILLIS));
    }
    Dispatcher dispatcher = new Dispatcher();
    dispatcher.setMaxRequests(1000);
    dispatcher.setMaxRequestsPerHost(1000);
    return builder.dispatcher(dispatcher);
  }

  public static Call get(OkHttpClient client, String url) {
    return client.newCall(new Request.Builder().url(url).build());
  }

  public static String read(Call call) throws IOException {
    try (Response response = call.execute()) {
      return response.body().string();
    }
  }

  /** Enqueues the call. Its callback reads the body, or else hands the open response on. */
  public static CompletableFuture<Response> enqueue(Call call, boolean readBody) {
    CompletableFuture<Response> result = new CompletableFuture<>();
    call.enqueue(
        new Callback() {
          @Override
          public void onResponse(Call answered, Response response) {
            try {
              if (readBody) {
                response.body().string();
              }
              result.complete(response);
            } catch (IOException e) {
              result.completeExceptionally(e);
            }
          }

          @Override
          public void onFailure(Call failed, IOException e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  @Override
  protected void call(String url) throws IOException {
    read(get(client, url));
  }

  @Override
  protected AutoCloseable open(String url) throws Exception {
    return get(client, url).execute();
  }

  public static final class Enqueuing extends OkClient {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    protected Future<?> start(String url) {
      Call call = get(client, url);
      CompletableFuture<Response> result = enqueue(call, true);
      result.whenComplete((response, failure) -> call.cancel());
      return result;
    }

    /** Returns only when the callback has, as until then its thread has the response. */
    @Override
    protected AutoCloseable open(String url) throws Exception {
      Response response = enqueue(get(client, url), false).get();
      Program.waitUntil(() -> client.dispatcher().runningCallsCount() == 0);
      return response;
    }
  }
}
