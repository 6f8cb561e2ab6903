package app.watch;

import static app.watch.Web.CLIENT;
import static app.watch.Web.get;

import app.support.Program;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Lets go of HTTP responses in every way that is not a leak. */
public final class KeptHttp extends Keeping {
  /** The requests that one {@link #keepParts} makes. */
  public static final int PARTS = 14;

  private static final int SIZE = 100_000;
  private static final int HOT = 100;

  public static void main(String[] args) throws Exception {
    Program.serve(new KeptHttp());
  }

  /** Each body stays unfinished until the test releases {@code /kept}. */
  public void keepParts(String origin) throws Exception {
    String url = origin + "/kept?hold=body&size=" + SIZE;
    keep(origin + " body", () -> whole(Web.stream(url).body()));
    keep(origin + " response", () -> whole(Web.stream(url)));
    keep(origin + " future", () -> whole(CLIENT.sendAsync(get(url), BodyHandlers.ofInputStream())));
    keep(origin + " async body", () -> whole(asyncBody(url)));
    keep(origin + " body that a handler took", () -> whole(takenByHandler(url)));
    keep(origin + " line iterator", () -> oneLine(lines(url).iterator()));
    keep(origin + " line spliterator", () -> oneLine(lines(url).spliterator()));
    keep(origin + " derived lines", () -> oneLine(lines(url).map(String::strip).iterator()));
    keep(origin + " body being read", () -> inProgress(() -> readAll(Web.stream(url).body())));
    keep(origin + " lines being read", () -> inProgress(() -> lines(url).count() == 1));

    keep(origin + " connection", () -> whole(answered(url)));
    keep(origin + " stream", () -> whole(Web.open(url).getInputStream()));
    keep(origin + " error stream", () -> whole(answered(url + "&status=500").getErrorStream()));
    keep(
        origin + " stream being read",
        () -> inProgress(() -> readAll(Web.open(url).getInputStream())));
  }

  /** Compiled code forgets a stream at its last use, which may be the start of its close. */
  public void raceCollections(String origin) throws Exception {
    String url = origin + "/race?size=" + SIZE;
    for (int i = 0; i < HOT; i++) {
      race(url);
    }
  }

  private static void race(String url) throws Exception {
    Web.stream(url).body().close();
    Web.open(url).getInputStream().close();
    if (!readAll(Web.stream(url).body()) || !readAll(Web.open(url).getInputStream())) {
      throw new IllegalStateException("a body was cut short");
    }
  }

  private static InputStream asyncBody(String url) {
    return CLIENT
        .sendAsync(get(url), BodyHandlers.ofInputStream())
        .thenApply(HttpResponse::body)
        .join();
  }

  /** The handler that the client is given is the JDK's, but the one inside it is not. */
  private static InputStream takenByHandler(String url) throws Exception {
    AtomicReference<InputStream> taken = new AtomicReference<>();
    BodyHandler<InputStream> own =
        info ->
            BodySubscribers.mapping(
                BodySubscribers.ofInputStream(), body -> taken.updateAndGet(none -> body));
    CLIENT.send(get(url), BodyHandlers.buffering(own, 1));
    return taken.get();
  }

  private static Stream<String> lines(String url) throws Exception {
    return CLIENT.send(get(url), BodyHandlers.ofLines()).body();
  }

  private static HttpURLConnection answered(String url) throws Exception {
    HttpURLConnection connection = Web.open(url);
    connection.getResponseCode();
    return connection;
  }

  private static Callable<Boolean> inProgress(Callable<Boolean> read) {
    FutureTask<Boolean> reading = new FutureTask<>(read);
    new Thread(reading, "reader").start();
    return reading::get;
  }

  private static boolean readAll(InputStream body) throws Exception {
    return body.readAllBytes().length == SIZE;
  }

  private static Callable<Boolean> whole(InputStream body) {
    return () -> readAll(body);
  }

  private static Callable<Boolean> whole(HttpResponse<InputStream> response) {
    return () -> readAll(response.body());
  }

  private static Callable<Boolean> whole(CompletableFuture<HttpResponse<InputStream>> future) {
    return () -> readAll(future.get().body());
  }

  private static Callable<Boolean> whole(HttpURLConnection connection) {
    return () -> readAll(connection.getInputStream());
  }

  private static Callable<Boolean> oneLine(Iterator<String> lines) {
    return () -> lines.next().length() == SIZE && !lines.hasNext();
  }

  private static Callable<Boolean> oneLine(Spliterator<String> lines) {
    return oneLine(Spliterators.iterator(lines));
  }
}
