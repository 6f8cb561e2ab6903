package app.descriptors;

import app.support.Program;
import app.support.Tasks;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

/** Spends descriptors in the ways that no permit covers. */
public final class Spender {
  private final HttpClient client = HttpClient.newHttpClient();
  private final List<AutoCloseable> open = new CopyOnWriteArrayList<>();
  private final List<HttpClient> clients = new ArrayList<>();
  private final List<Future<?>> running = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    Program.serve(new Spender());
    System.exit(0);
  }

  public void burst(String url, int calls) throws Exception {
    Tasks.burst(calls, () -> client.send(get(url), BodyHandlers.discarding()));
  }

  public void begin(String url, int calls) {
    for (int i = 0; i < calls; i++) {
      running.add(client.sendAsync(get(url), BodyHandlers.discarding()));
    }
  }

  public void finish() throws InterruptedException {
    Tasks.tally(running);
    running.clear();
  }

  public void clientPerTask(String url, int tasks) throws Exception {
    Tasks.burst(tasks, () -> callWithOwnClient(url));
  }

  /** Each call leaves its socket open until its connection is collected. */
  public void askOnlyForStatus(String url, int calls) throws IOException {
    for (int i = 0; i < calls; i++) {
      ((HttpURLConnection) URI.create(url).toURL().openConnection()).getResponseCode();
    }
  }

  public void keepClients(int count) {
    for (int i = 0; i < count; i++) {
      clients.add(HttpClient.newHttpClient());
    }
    Program.figure("clients", clients.size());
  }

  public void openFiles(int count) throws IOException {
    Path file = Files.writeString(Path.of("secret-name.txt"), "data");
    for (int i = 0; i < count; i++) {
      open.add(new FileInputStream(file.toFile()));
    }
  }

  public void listen(int connections) throws IOException {
    ServerSocket server = new ServerSocket(0, connections, InetAddress.getLoopbackAddress());
    open.add(server);
    Program.figure("port", server.getLocalPort());
    Tasks.start(
        "accepted",
        () -> {
          for (int i = 0; i < connections; i++) {
            open.add(server.accept());
          }
        });
  }

  public void closeAll() throws Exception {
    for (AutoCloseable each : open) {
      each.close();
    }
    open.clear();
  }

  private static void callWithOwnClient(String url) throws Exception {
    HttpClient.newHttpClient().send(get(url), BodyHandlers.discarding());
  }

  private static HttpRequest get(String url) {
    return HttpRequest.newBuilder(URI.create(url)).build();
  }
}
