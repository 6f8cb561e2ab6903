package dev.sluice.it.reactive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A proxy to ports on loopback. A connection's first request picks the port, by tunnel or not. */
final class Proxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger served = new AtomicInteger();

  Proxy() throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> serve(client));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  int served() {
    return served.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  private void serve(Socket client) throws IOException {
    String head = "";
    while (!head.endsWith("\r\n\r\n")) {
      int next = client.getInputStream().read();
      if (next < 0) {
        throw new EOFException();
      }
      head += (char) next;
    }
    served.incrementAndGet();
    boolean tunnel = head.startsWith("CONNECT");
    int port = URI.create((tunnel ? "//" : "") + head.split(" ", 3)[1]).getPort();
    Socket origin = new Socket(InetAddress.getLoopbackAddress(), port);
    if (tunnel) {
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
    } else {
      origin.getOutputStream().write(head.getBytes(ISO_8859_1));
    }
    inBackground(() -> copy(origin, client));
    copy(client, origin);
  }

  private static void copy(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  private void inBackground(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException expected) {
            // One side hung up, or the proxy was closed.
          }
        });
  }

  private interface Work {
    void run() throws IOException;
  }
}
