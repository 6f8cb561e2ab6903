package dev.sluice.report.endpoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One connection: reads one request, writes one answer, and never blocks. */
final class Exchange {
  /** Browsers send the cookies of every other server on localhost. */
  static final int LONGEST_HEAD = 32 * 1024;

  /** The JDK copies each write into a direct buffer of its size, and keeps that for the thread. */
  private static final int LARGEST_WRITE = 64 * 1024;

  private static final Pattern END_OF_HEAD = Pattern.compile("\\n\\r?\\n");

  private final SocketChannel channel;
  private final long deadline;
  private final ByteBuffer input = ByteBuffer.allocate(LONGEST_HEAD);
  private @Nullable ByteBuffer output;

  Exchange(SocketChannel channel, long deadline) {
    this.channel = channel;
    this.deadline = deadline;
  }

  long deadline() {
    return deadline;
  }

  boolean isWriting() {
    return output != null && output.hasRemaining();
  }

  /** Does what can be done now. Returns the operation to wait for, or 0 when it is over. */
  int advance(Function<String, ByteBuffer> routes) throws IOException {
    if (output == null) {
      if (channel.read(input) < 0) {
        return 0;
      }
      output = answerIfComplete(routes);
      if (output == null) {
        return SelectionKey.OP_READ;
      }
    }
    if (output.hasRemaining()) {
      if (!write(output)) {
        return SelectionKey.OP_WRITE;
      }
      channel.shutdownOutput();
    }
    // Closing with input unread would reset the connection, and the client could lose its answer.
    return channel.read(input.clear()) < 0 ? 0 : SelectionKey.OP_READ;
  }

  private @Nullable ByteBuffer answerIfComplete(Function<String, ByteBuffer> routes) {
    String text = new String(input.array(), 0, input.position(), ISO_8859_1);
    Matcher end = END_OF_HEAD.matcher(text);
    if (end.find()) {
      return routes.apply(text.substring(0, end.start()));
    }
    return input.hasRemaining()
        ? null
        : Response.error("431 Request Header Fields Too Large", "The limit is 32 KiB.")
            .encode(true);
  }

  /** Returns whether all of it has been written. */
  private boolean write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int length = Math.min(bytes.remaining(), LARGEST_WRITE);
      int written = channel.write(bytes.slice(bytes.position(), length));
      bytes.position(bytes.position() + written);
      if (written < length) {
        return false;
      }
    }
    return true;
  }
}
