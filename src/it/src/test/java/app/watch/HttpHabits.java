package app.watch;

import static app.watch.Web.CLIENT;
import static app.watch.Web.get;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import app.support.Program;
import app.support.Tasks;
import java.net.HttpURLConnection;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;

/** Ways to leave an HTTP response unclosed. The methods that start with "drop" leak it. */
public final class HttpHabits extends Proving {
  public static void main(String[] args) throws Exception {
    Program.serve(new HttpHabits());
  }

  public void fetch(String url) throws Exception {
    Web.fetch(url);
  }

  public void dropStream(String url) throws Exception {
    CLIENT.send(get(url), BodyHandlers.ofInputStream());
  }

  public void dropStreamAfterOneByte(String url) throws Exception {
    Program.figure("byte", CLIENT.send(get(url), BodyHandlers.ofInputStream()).body().read());
  }

  public void dropLines(String url) throws Exception {
    CLIENT.send(get(url), BodyHandlers.ofLines());
  }

  public void dropAsyncStream(String url) {
    CLIENT.sendAsync(get(url), BodyHandlers.ofInputStream()).join();
  }

  public void dropLateBody(String url) {
    var response = CLIENT.sendAsync(get(url), BodyHandlers.ofInputStream());
    Tasks.attempt("late", () -> response.orTimeout(50, MILLISECONDS).get());
  }

  public void dropUrlConnectionStream(String url) throws Exception {
    Program.figure("byte", Web.open(url).getInputStream().read());
  }

  public void dropUrlConnectionErrorStream(String url) throws Exception {
    HttpURLConnection connection = Web.open(url + "&status=500");
    connection.getResponseCode();
    Program.figure("byte", connection.getErrorStream().read());
  }

  public void closeNothingLegally(String origin, int times) throws Exception {
    String large = origin + "/?size=100000";
    for (int i = 0; i < times; i++) {
      for (String url : new String[] {large, large + "&chunked", large + "&close"}) {
        Web.stream(url).body().readAllBytes();
        CLIENT.send(get(url), BodyHandlers.ofLines()).body().forEach(line -> {});
        Web.open(url).getInputStream().readAllBytes();
        Web.open(url).getResponseCode();
      }
      Web.stream(large).body().readNBytes(100_000);
      Web.open(large).getInputStream().readNBytes(100_000);
      Web.open(origin + "/?status=404").getResponseCode();
      Web.open(origin + "/endless?hold=body").getResponseCode();
      for (String tiny : new String[] {"/?size=96", "/?size=0", "/?status=204"}) {
        Web.stream(origin + tiny);
        Web.open(origin + tiny).getInputStream();
      }
      CLIENT.send(
          HttpRequest.newBuilder(get(large).uri())
              .method("HEAD", HttpRequest.BodyPublishers.noBody())
              .build(),
          BodyHandlers.ofInputStream());
    }
  }
}
