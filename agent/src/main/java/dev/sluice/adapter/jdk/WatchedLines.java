package dev.sluice.adapter.jdk;

import dev.sluice.guard.GuardedCall;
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
  private final GuardedCall call;

  private WatchedLines(Stream<T> body, Spliterator<T> lines, GuardedCall call) {
    super(lines.estimateSize(), lines.characteristics());
    this.body = body;
    this.lines = lines;
    this.call = call;
  }

  static <T> Stream<T> of(Stream<T> body, GuardedCall call) {
    WatchedLines<T> handle = new WatchedLines<>(body, body.spliterator(), call);
    call.watch(handle, body::close, handle.getClass().getPackageName());
    // A stream that has been consumed drops its source, but can still be closed: this keeps it.
    return StreamSupport.stream(handle, false).onClose(handle::close);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    try {
      call.adopt();
      return lines.tryAdvance(action);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void close() {
    try {
      body.close();
    } finally {
      call.succeed();
      Reference.reachabilityFence(this);
    }
  }
}
