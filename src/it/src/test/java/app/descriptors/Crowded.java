package app.descriptors;

import app.contract.Client;
import app.support.Program;
import app.support.Tasks;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Makes calls with any client in a process whose own files leave few descriptors. */
public final class Crowded {
  private final Client client;
  private final Client other;
  private final List<Closeable> files = new ArrayList<>();
  private final List<Thread> loops = new ArrayList<>();
  private final ExecutorService worker = Executors.newSingleThreadExecutor();
  private volatile boolean stopped;

  private Crowded(Class<? extends Client> kind) throws ReflectiveOperationException {
    client = kind.getConstructor().newInstance();
    other = kind.getConstructor().newInstance();
  }

  public static void main(String[] args) throws Exception {
    Program.serve(new Crowded(Class.forName(args[0]).asSubclass(Client.class)));
    System.exit(0);
  }

  public void begin(String url, int calls) throws Exception {
    other.begin(url, calls);
  }

  public void finish() throws InterruptedException {
    other.finish();
  }

  /** On a bounded executor's worker, which must fail when its library would fail it. */
  public void fetch(String url) throws Exception {
    worker.submit(() -> Tasks.attempt("fetched", () -> client.fetch(url))).get();
  }

  public void startLoops(String url, int threads) {
    for (int i = 0; i < threads; i++) {
      loops.add(
          Tasks.start(
              "loop" + i,
              () -> {
                while (!stopped) {
                  client.fetch(url);
                }
              }));
    }
  }

  public void stopLoops() throws InterruptedException {
    stopped = true;
    for (Thread loop : loops) {
      loop.join();
    }
  }

  public void openFiles(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      files.add(new FileInputStream("/dev/null"));
    }
  }

  public void closeFiles() throws IOException {
    for (Closeable file : files) {
      file.close();
    }
    files.clear();
  }
}
