package app.apache;

import app.support.Program;
import app.support.Tasks;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Ways to use a classic client, for a subclass to spell in its version. */
public abstract class Habits {
  private final Object tokenLock = new Object();
  private final AtomicInteger leases = new AtomicInteger();
  private CountDownLatch needTokens;
  private InputStream stream;
  private Runnable abort;

  /** A request that has not been sent. */
  record Request(Callable<Body> sender, Runnable aborter) {
    Body send() throws Exception {
      return sender.call();
    }
  }

  /** Keeps the response's entity only. */
  record Body(Callable<InputStream> content, Sink copy) {}

  interface Sink {
    void writeTo(OutputStream out) throws IOException;
  }

  public static void main(String[] args) throws Exception {
    Program.serve(Class.forName(args[0]).getConstructor().newInstance());
  }

  /** Goes through a client that calls {@link #whileLeased} while it has a connection. */
  abstract Request request(String url);

  /** Drops the response, and returns the stream that a part of the client saw first. */
  abstract InputStream intercept(String url) throws IOException;

  /** Through a client with a basic connection manager. */
  abstract void fetchUnpooled(String url) throws IOException;

  /** Called by a subclass of the connection manager. */
  final void countLease() {
    Program.figure("leases", leases.incrementAndGet());
  }

  final void whileLeased(String url) {
    if (url.endsWith("/protected")) {
      Tasks.attempt(
          "token",
          () -> {
            needTokens.countDown();
            needTokens.await();
            synchronized (tokenLock) {
              fetch(url.replace("protected", "token"));
            }
          });
    }
  }

  public final void fetch(String url) throws Exception {
    request(url).send().copy().writeTo(OutputStream.nullOutputStream());
  }

  public final void refreshTokens(String origin, int limit) throws Exception {
    needTokens = new CountDownLatch(limit);
    Tasks.burst(3 * limit, () -> fetch(origin + "/protected"));
  }

  public final void burstUnpooled(String url, int calls) throws Exception {
    Tasks.burst(calls, () -> fetchUnpooled(url));
  }

  public final void closeNothing(String origin) throws Exception {
    request(origin + "/?status=204").send();
    request(origin + "/?size=50000&chunked").send().content().call().readAllBytes();
    fetch(origin + "/?size=50000");
    System.gc();
  }

  public final void keepOnlyTheStreamAndTheRequest(String first, String second) throws Exception {
    stream = request(first).send().content().call();
    Request kept = request(second);
    kept.send();
    abort = kept.aborter();
    System.gc();
  }

  public final void keepOnlyWhatWasIntercepted(String url) throws IOException {
    stream = intercept(url);
    abort = () -> {};
    System.gc();
  }

  public final void abortWhileWaiting(String url) throws InterruptedException {
    Request request = request(url);
    Thread caller = Tasks.startAndPark("aborted", request::send);
    request.aborter().run();
    caller.join();
  }

  public final void endBoth() throws IOException {
    System.gc();
    Program.figure("bytes", stream.readAllBytes().length);
    abort.run();
  }

  public final void drop(String url) throws Exception {
    request(url).send();
    System.gc();
  }
}
