package dev.sluice.http.jdk;

import dev.sluice.resource.Ticket;
import java.lang.ref.Reference;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The application's handle on an {@code ofLines} body. It is the spliterator that is watched,
 * because a stream dies while its iterator is still in use.
 */
final class WatchedLines<T> extends Spliterators.AbstractSpliterator<T> {
  private final Stream<T> body;
  private final Spliterator<T> lines;
  private final Ticket ticket;

  private WatchedLines(Stream<T> body, Spliterator<T> lines, Ticket ticket) {
    super(lines.estimateSize(), lines.characteristics());
    this.body = body;
    this.lines = lines;
    this.ticket = ticket;
  }

  static <T> Stream<T> of(Stream<T> body, Ticket ticket) {
    WatchedLines<T> handle = new WatchedLines<>(body, body.spliterator(), ticket);
    ticket.watch(handle, body::close);
    // A stream that has been consumed drops its source, but can still be closed: this keeps it.
    return StreamSupport.stream(handle, false).onClose(handle::close);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    try {
      ticket.adopt();
      return lines.tryAdvance(action);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void close() {
    try {
      body.close();
    } finally {
      ticket.succeed();
      Reference.reachabilityFence(this);
    }
  }
}
