package dev.sluice.adapter.jdk;

import dev.sluice.guard.GuardedCall;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;

/** The application's handle on an {@code ofInputStream} body. It lives for as long as any use. */
final class WatchedStream extends InputStream {
  private final InputStream body;
  private final GuardedCall call;

  private WatchedStream(InputStream body, GuardedCall call) {
    this.body = body;
    this.call = call;
  }

  static InputStream of(InputStream body, GuardedCall call) {
    WatchedStream handle = new WatchedStream(body, call);
    call.watch(handle, body::close, handle.getClass().getPackageName());
    return handle;
  }

  @Override
  public int read() throws IOException {
    try {
      call.adopt();
      return body.read();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    try {
      call.adopt();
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
      call.succeed();
      Reference.reachabilityFence(this);
    }
  }
}
