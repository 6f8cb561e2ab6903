package app.contract;

import app.contract.ApacheClient.Sizes;
import app.support.Program;
import app.support.Tasks;
import java.util.HashMap;
import java.util.Map;

/** Several clients of one of Apache's four kinds, each with a name and a pool of its own. */
public final class ApachePools {
  private final Class<? extends ApacheClient> kind;
  private final Map<String, ApacheClient> clients = new HashMap<>();

  private ApachePools(Class<? extends ApacheClient> kind) {
    this.kind = kind;
  }

  public static void main(String[] args) throws Exception {
    Program.serve(new ApachePools(Class.forName(args[0]).asSubclass(ApacheClient.class)));
    System.exit(0);
  }

  public void create(String name, int perRoute, int total, int leaseMillis) throws Exception {
    clients.put(
        name,
        kind.getConstructor(Sizes.class).newInstance(new Sizes(perRoute, total, leaseMillis)));
  }

  public void fetch(String name, String url) throws Exception {
    clients.get(name).call(url);
  }

  public void tryToFetch(String name, String url) {
    Tasks.attempt("fetched", () -> fetch(name, url));
  }

  public void begin(String name, String url, int calls) throws Exception {
    clients.get(name).begin(url, calls);
  }

  public void beginAtEach(String name, String urls, int calls) throws Exception {
    for (String url : urls.split(" ", -1)) {
      begin(name, url, calls);
    }
  }

  public void finish(String name) throws InterruptedException {
    clients.get(name).finish();
  }

  public void countPending(String name) {
    Program.figure("pending", clients.get(name).pending());
  }

  public void shutDown(String name) throws Exception {
    clients.get(name).shutDown();
  }

  /** All the tasks start at once. */
  public void clientPerTask(String url, int tasks) throws Exception {
    Tasks.burst(
        tasks,
        () -> {
          ApacheClient own = kind.getConstructor().newInstance();
          try {
            own.call(url);
          } finally {
            own.shutDown();
          }
        });
  }

  /** Drops a response from the first origin, and then needs its place for the second. */
  public void leakAndFetch(String name, String leakedUrl, String url) throws Exception {
    clients.get(name).open(leakedUrl);
    fetch(name, url);
  }

  /** Other threads queue for the origin before this one, which holds it all, calls again. */
  public void fetchWhileHolding(String name, String heldUrl, String url) throws Exception {
    ApacheClient client = clients.get(name);
    AutoCloseable held = client.open(heldUrl);
    Thread other = Tasks.startAndPark("other", () -> client.call(url));
    client.call(url);
    held.close();
    other.join();
  }

  public void fetchFromEach(String name, String urls) throws Exception {
    for (String url : urls.split(" ", -1)) {
      fetch(name, url);
    }
  }
}
