package app.http;

import app.support.Program;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the tasks that the JDK's client gives its executor only to ask for a body. */
public final class OwnExecutor {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger tasks = new AtomicInteger();
  private final HttpClient client = HttpClient.newBuilder().executor(this::execute).build();

  public static void main(String[] args) throws Exception {
    Program.serve(new OwnExecutor());
    System.exit(0);
  }

  /** Reports the count for the JDK's own subscriber, and for one that might block. */
  public void fetch(String url, int calls) throws Exception {
    Program.figure("plain", count(url, calls, BodyHandlers.ofByteArray()));
    Program.figure(
        "mapped",
        count(url, calls, info -> BodySubscribers.mapping(BodySubscribers.ofByteArray(), b -> b)));
  }

  private int count(String url, int calls, BodyHandler<?> handler) throws Exception {
    for (int i = 0; i < calls; i++) {
      client.send(HttpRequest.newBuilder(URI.create(url)).build(), handler);
    }
    return tasks.getAndSet(0);
  }

  private void execute(Runnable task) {
    if (task.getClass().getName().contains("ResponseSubscribers$$Lambda")) {
      tasks.incrementAndGet();
    }
    threads.execute(task);
  }
}
