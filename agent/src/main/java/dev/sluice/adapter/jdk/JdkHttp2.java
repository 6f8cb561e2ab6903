package dev.sluice.adapter.jdk;

import static dev.sluice.adapter.jdk.Internals.SCOPE;

import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.IdentityHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP/2 connections of {@code java.net.http.HttpClient}. They are a library of their own, so
 * that calls are still limited on a JDK where these classes have changed. For the same reason,
 * nothing that {@code jdk-httpclient} uses may name this class, {@link StreamLine} or {@link
 * Http2Socket}.
 *
 * <p>The client keeps one connection for each origin, and fails a call that finds all its streams
 * in use. Once the server's limit is known, calls wait for it at a cap ({@link Link#streams}).
 * Those that are past that point by then, or arrive by a redirect, wait in a {@link StreamLine}.
 */
@Library(id = "jdk-http2", root = Internals.ROOT)
final class JdkHttp2 {
  private static final String CONNECTION = "net.http.Http2Connection";
  private static final String NO_STREAM = "too many concurrent streams";

  /** A connection and its limit, noted while this thread asks the pool for a stream. */
  private record Asked(StreamLine line, int limit) {}

  /** May stay set: the JDK is never undeployed, and an empty line leads to no application. */
  private static final ThreadLocal<@Nullable Asked> ASKED = new ThreadLocal<>();

  private static final IdentityTable<StreamLine> LINES = new IdentityTable<>();

  static {
    SCOPE.addEvictor(JdkHttp2::closeIdle);
  }

  private JdkHttp2() {}

  /** Puts a call in line where the pool would fail it for want of a stream. */
  @Hook(type = "net.http.Http2ClientImpl", method = "getConnectionFor")
  static final class GetConnection {
    @Advice.OnMethodEnter(inline = false)
    static void enter() {
      ASKED.set(null);
    }

    @Advice.OnMethodExit(inline = false)
    @Advice.AssignReturned.ToReturned
    static @Nullable CompletableFuture<?> exit(
        @Advice.This Object pool,
        @Advice.Argument(0) HttpRequest request,
        @Advice.Argument(1) Object exchange,
        @Advice.Return CompletableFuture<?> connection) {
      Asked found = ASKED.get();
      if (found == null) {
        return null;
      }
      Object multi = Internals.multiOf(exchange);
      JdkCall<?> call = Internals.callOf(multi);
      if (call != null && found.line.hasSettings()) {
        call.sawStreamLimit(request.uri(), found.limit);
      }
      Throwable failure =
          connection.isCompletedExceptionally()
              ? connection.handle((open, cause) -> cause).join()
              : null;
      if (!(failure instanceof IOException noStream)
          || !NO_STREAM.equals(noStream.getMessage())
          || !SCOPE.isEnforcing()) {
        return null;
      }
      long deadline = call == null ? Long.MAX_VALUE : call.endOfWait;
      return found.line.join(
          new StreamLine.Retry(
              pool, request, exchange, Internals.executorOf(multi), deadline, noStream));
    }
  }

  /**
   * Allows one stream until the server has named its limit. The client assumes a high one, and the
   * server refuses the streams that were opened on that assumption.
   */
  @Hook(type = CONNECTION, method = "maxConcurrentClientInitiatedStreams")
  static final class StreamLimit {
    @Advice.OnMethodExit(inline = false)
    @Advice.AssignReturned.ToReturned
    static int exit(@Advice.This Object connection, @Advice.Return int limit) {
      StreamLine line = lineOf(connection);
      ASKED.set(new Asked(line, limit));
      return line.hasSettings() || !SCOPE.isEnforcing() ? limit : 1;
    }
  }

  @Hook(type = CONNECTION, method = "handleSettings")
  static final class Settings {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object connection) {
      lineOf(connection).settingsReceived();
    }
  }

  /** A stream ends, or the connection does. Later updates of JDK 25 have no {@code shutdown}. */
  @Hook(
      type = CONNECTION,
      method = {"decrementStreamsCount", "?shutdown", "?close(*/Http2TerminationCause;)V"})
  static final class StreamEnded {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object connection) {
      StreamLine line = LINES.get(connection);
      if (line != null) {
        line.moved();
      }
    }
  }

  private static StreamLine lineOf(Object connection) {
    return LINES.getOrMake(
        connection,
        () -> {
          Http2Socket socket = new Http2Socket(connection);
          Link.HTTP2_SOCKETS.put(connection, socket);
          return new StreamLine(socket, SCOPE.clock());
        });
  }

  private static void closeIdle(Predicate<String> mayClose) {
    IdentityHashMap<Object, String> origins = new IdentityHashMap<>();
    for (Link link : Link.all()) {
      Object connection = link.http2Connection();
      if (connection != null) {
        origins.put(connection, link.origin);
      }
    }
    Predicate<Object> goes = open -> !origins.containsKey(open) || mayClose.test(origins.get(open));
    LINES.values().forEach(line -> Faults.contain(() -> line.closeIfIdle(goes)));
  }
}
