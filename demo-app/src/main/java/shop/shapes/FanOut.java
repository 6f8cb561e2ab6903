package shop.shapes;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.stream.IntStream;
import shop.tasks.Join;
import shop.tasks.Result;
import shop.tasks.Tally;

/** Asks for every price at once with {@code sendAsync}, and reads the answers in input order. */
final class FanOut {
  private static final int ITEMS = 800;

  private FanOut() {}

  static Result run(URI catalog) throws InterruptedException {
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    Tally tally = new Tally(ITEMS);
    // The tally does the waiting, and reports any price that was never delivered.
    var unused =
        Join.inInputOrder(
            IntStream.range(0, ITEMS).boxed().toList(),
            item ->
                client.sendAsync(
                    HttpRequest.newBuilder(catalog.resolve("/price/" + item)).build(),
                    BodyHandlers.ofString()),
            (item, response) -> tally.attempt(() -> Catalog.check(item, response.join().body())));
    return tally.await();
  }
}
