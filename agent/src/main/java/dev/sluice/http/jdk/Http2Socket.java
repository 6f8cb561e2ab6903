package dev.sluice.http.jdk;

import dev.sluice.library.Member;
import java.io.EOFException;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.function.Predicate;

/** One of the client's HTTP/2 connections, held weakly. */
final class Http2Socket {
  private static final Member.Field RESERVED = Member.field("numReservedClientStreams");
  private static final Member.Field IS_RETIRED = Member.field("finalStream");
  private static final Member.Field STREAMS = Member.field("streams");
  private static final Member.Method LIMIT =
      Member.method("maxConcurrentClientInitiatedStreams", 0);
  private static final Member.Method IS_OPEN = Member.method("isOpen", 0);
  private static final Member.Method RETIRE = Member.method("setFinalStream", 0);
  private static final Member.Method END_STREAM = Member.method("decrementStreamsCount", 1);
  private static final Member.Method GO_AWAY = Member.method("close", 0);
  private static final Member.Method SHUT_DOWN = Member.method("shutdown", 1);
  private static final Member.Method CLIENT = Member.method("client", 0);
  private static final int NO_SUCH_STREAM = -1;

  private final WeakReference<Object> weak;

  Http2Socket(Object connection) {
    weak = new WeakReference<>(connection);
  }

  /** Whether a call would be failed now. One that finds the connection ending opens another. */
  boolean isFull() {
    Object connection = weak.get();
    return connection != null
        && (Boolean) IS_OPEN.get(connection)
        && !(Boolean) IS_RETIRED.get(connection)
        && (Integer) RESERVED.get(connection) >= (Integer) LIMIT.get(connection);
  }

  static int freeStreams(Object connection) {
    boolean usable = (Boolean) IS_OPEN.get(connection) && !(Boolean) IS_RETIRED.get(connection);
    return usable ? streamLimit(connection) - (Integer) RESERVED.get(connection) : 0;
  }

  static int streamLimit(Object connection) {
    return (Integer) LIMIT.get(connection);
  }

  void closeIfIdle(Predicate<Object> mayClose) throws Exception {
    Object connection = weak.get();
    if (connection == null
        || !(Boolean) IS_OPEN.get(connection)
        || !isIdle(connection)
        || !mayClose.test(connection)) {
      return;
    }
    RETIRE.call(connection);
    // This only takes the connection's lock. A call that got a stream just now is then seen, and
    // closes the connection when it ends; no later call gets one.
    END_STREAM.call(connection, NO_SUCH_STREAM);
    if (isIdle(connection)) {
      GO_AWAY.call(connection);
      SHUT_DOWN.call(connection, new EOFException("closed while idle: descriptors are short"));
      IdleSockets.wakeSelector(CLIENT.get(connection));
    }
  }

  private static boolean isIdle(Object connection) {
    return (Integer) RESERVED.get(connection) == 0
        && ((Map<?, ?>) STREAMS.get(connection)).isEmpty();
  }
}
