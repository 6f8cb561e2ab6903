package app.contract;

import java.io.Closeable;
import java.io.IOException;

/** One of Apache's four clients. A subclass also has a public constructor that takes the sizes. */
public abstract class ApacheClient extends Client {
  /** The connection manager's limits, and how long a call may wait for a connection. */
  public record Sizes(int perRoute, int total, int leaseMillis) {
    static final Sizes ROOMY = new Sizes(20, 20, 600_000);
  }

  abstract Closeable client();

  /** The manager's own counts of pending calls: for its one route, and in all. */
  abstract String pending();

  public final void shutDown() throws IOException {
    client().close();
  }
}
