package dev.sluice.http.jdk;

import dev.sluice.resource.Ticket;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;

/** The application's handle on an {@code ofInputStream} body. It lives for as long as any use. */
final class WatchedStream extends InputStream {
  private final InputStream body;
  private final Ticket ticket;

  private WatchedStream(InputStream body, Ticket ticket) {
    this.body = body;
    this.ticket = ticket;
  }

  static InputStream of(InputStream body, Ticket ticket) {
    WatchedStream handle = new WatchedStream(body, ticket);
    ticket.watch(handle, body::close);
    return handle;
  }

  @Override
  public int read() throws IOException {
    try {
      ticket.adopt();
      return body.read();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    try {
      ticket.adopt();
      return body.read(buffer, offset, length);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public int available() throws IOException {
    try {
      return body.available();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      body.close();
    } finally {
      ticket.succeed();
      Reference.reachabilityFence(this);
    }
  }
}
