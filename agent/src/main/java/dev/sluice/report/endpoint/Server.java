package dev.sluice.report.endpoint;

import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A small HTTP server on one thread and non-blocking sockets.
 *
 * <p>The JDK's own is no option for a guest: its module may be absent, it starts the logging
 * system, and its limits are system properties, read once for the application's servers too.
 *
 * <p>The endpoint matters most when the process has no descriptor left, so it keeps one spare and
 * trades it for a connection.
 */
final class Server implements Closeable {
  /** Half of the least headroom that the descriptor budget leaves. */
  static final int MOST_CONNECTIONS = 16;

  static final long LONGEST_EXCHANGE = 10 * Clock.SECOND;

  private static final int BACKLOG = 128;
  private static final long BUSY_TICK_MILLIS = 100;
  private static final long POLL_WHILE_EXITING = 10 * Clock.MILLISECOND;

  private final Clock clock;
  private final Selector selector;
  private final ServerSocketChannel listener;
  private final SelectionKey accepting;
  private volatile boolean exiting;

  // Used by the serving thread only. Connections are in order of arrival.
  private final List<SelectionKey> connections = new ArrayList<>();
  private @Nullable Closeable spare;

  Server(InetSocketAddress address, Clock clock) throws IOException {
    this.clock = clock;
    listener = ServerSocketChannel.open();
    try {
      listener.bind(address, BACKLOG).configureBlocking(false);
      selector = Selector.open();
    } catch (IOException | RuntimeException e) {
      listener.close();
      throw e;
    }
    accepting = listener.register(selector, SelectionKey.OP_ACCEPT);
    // The first close in a process can itself need descriptors.
    SocketChannel.open().close();
    replaceSpare();
  }

  int port() {
    return listener.socket().getLocalPort();
  }

  /** Answers requests until the server is closed. */
  void serve(Function<String, ByteBuffer> routes) {
    while (listener.isOpen()) {
      try {
        turn(routes);
      } catch (Throwable fault) {
        Faults.report(fault);
      }
    }
    connections.forEach(key -> closeQuietly(key.channel()));
    closeQuietly(spare);
    closeQuietly(selector);
  }

  /**
   * An exiting JVM waits some 300 ms for any thread in native code, such as one in a selector. So
   * from now on the server polls, and goes on answering for as long as the application winds down.
   */
  void prepareForExit() {
    exiting = true;
    selector.wakeup();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    selector.wakeup();
  }

  private void turn(Function<String, ByteBuffer> routes) throws IOException {
    Thread.interrupted(); // A stray interrupt would keep the selector from ever waiting.
    boolean idle = connections.isEmpty() && spare != null;
    if (!exiting) {
      selector.select(idle ? 0 : BUSY_TICK_MILLIS);
    } else if (selector.selectNow() == 0) {
      LockSupport.parkNanos(POLL_WHILE_EXITING);
    }
    List<SelectionKey> ready = List.copyOf(selector.selectedKeys());
    selector.selectedKeys().clear();
    for (SelectionKey key : ready) {
      if (key != accepting && key.isValid()) {
        advance(key, routes);
      }
    }
    while (!connections.isEmpty() && exchange(connections.get(0)).deadline() <= clock.now()) {
      drop(connections.get(0));
    }
    if (accepting.isValid()) {
      accepting.interestOps(SelectionKey.OP_ACCEPT);
      if (ready.contains(accepting)) {
        accept();
      }
    }
    replaceSpare();
  }

  /** One connection a turn, so that a flood cannot push out a client before it has been read. */
  private void accept() throws IOException {
    if (connections.size() == MOST_CONNECTIONS) {
      dropLeastUseful();
    }
    SocketChannel channel;
    try {
      channel = listener.accept();
    } catch (IOException noDescriptor) {
      channel = acceptInPlaceOfAnother();
    }
    if (channel != null) {
      Exchange exchange = new Exchange(channel, clock.now() + LONGEST_EXCHANGE);
      connections.add(
          channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, exchange));
    }
  }

  private @Nullable SocketChannel acceptInPlaceOfAnother() throws IOException {
    if (spare != null) {
      closeQuietly(spare);
      spare = null;
    } else if (!connections.isEmpty() && hasHadItsChance(connections.get(0))) {
      drop(connections.get(0));
    }
    try {
      return listener.accept();
    } catch (IOException stillNone) {
      accepting.interestOps(0); // Until the next turn, or the selector would spin.
      return null;
    }
  }

  private boolean hasHadItsChance(SelectionKey key) {
    return clock.now() >= exchange(key).deadline() - LONGEST_EXCHANGE + Clock.SECOND / 2;
  }

  private void advance(SelectionKey key, Function<String, ByteBuffer> routes) throws IOException {
    int next = 0;
    try {
      next = exchange(key).advance(routes);
    } catch (IOException clientGone) {
      // There is nobody left to tell.
    } finally {
      if (next == 0) {
        drop(key);
      } else {
        key.interestOps(next);
      }
    }
  }

  /** The oldest that is silent or already answered; failing that, the oldest. */
  private void dropLeastUseful() throws IOException {
    drop(
        connections.stream()
            .filter(key -> !exchange(key).isWriting())
            .findFirst()
            .orElse(connections.get(0)));
  }

  private void drop(SelectionKey key) throws IOException {
    connections.remove(key);
    closeQuietly(key.channel());
    selector.selectNow(ready -> {}); // A registered channel keeps its descriptor until this.
  }

  private void replaceSpare() {
    try {
      if (spare == null) {
        spare = SocketChannel.open();
      }
    } catch (IOException noDescriptor) {
      // Tried again every turn.
    }
  }

  private static Exchange exchange(SelectionKey key) {
    return (Exchange) key.attachment();
  }

  private static void closeQuietly(@Nullable Closeable closeable) {
    try {
      if (closeable != null) {
        closeable.close();
      }
    } catch (IOException ignored) {
      // It is as closed as it will ever be.
    }
  }
}
