package app.reactive;

import app.support.Program;
import app.support.Tasks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Drives an asynchronous client. Calls are kept in named groups, so that a test can mix them. */
public abstract class Calls {
  /** Stands for a trace's context. */
  protected static final ThreadLocal<String> SPAN = new ThreadLocal<>();

  private final Map<String, List<Future<?>>> groups = new HashMap<>();

  public static void main(String[] args) throws Exception {
    Program.serve(Class.forName(args[0]).getConstructor().newInstance());
    System.exit(0);
  }

  /** Makes later calls on a new client of that style. */
  public abstract void use(String style) throws Exception;

  public abstract void useProxy(int port) throws Exception;

  /** Opens a WebSocket, reports the {@code echo} of a word, and leaves it open. */
  public abstract void openWebSocket(String url, String word) throws Exception;

  protected abstract CompletableFuture<?> get(String url);

  protected abstract CompletableFuture<?> getWithin(String url, int millis);

  /** Reports as {@code span} what the client's own tracing would see of {@link #SPAN}. */
  protected abstract Future<?> getTraced(String url) throws Exception;

  public final void begin(String group, String url, int calls) {
    for (int i = 0; i < calls; i++) {
      add(group, get(url));
    }
  }

  public final void beginWithin(String group, String url, int millis) {
    add(group, getWithin(url, millis));
  }

  public final void beginTraced(String group, String url) throws Exception {
    SPAN.set("parent");
    add(group, getTraced(url));
    SPAN.remove();
  }

  public final void cancel(String group) {
    groups.remove(group).forEach(call -> call.cancel(true));
  }

  public final void finish(String group) throws InterruptedException {
    Tasks.tally(groups.remove(group));
  }

  private void add(String group, Future<?> call) {
    groups.computeIfAbsent(group, absent -> new ArrayList<>()).add(call);
  }
}
