package dev.sluice.http.jdk;

import static java.util.Objects.requireNonNull;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.IdentityHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's HTTP/2 connections: what the hooks do.
 *
 * <p>The client keeps one connection for each origin, and fails a call that finds all its streams
 * in use. Once the server's limit is known, calls wait for it at a cap ({@link Link#streams}).
 * Those that are past that point by then, or arrive by a redirect, wait in a {@link StreamLine}.
 */
final class Http2Hooks {
  private static final String NO_STREAM = "too many concurrent streams";

  private static final Member.Field MULTI_EXCHANGE = Member.field("multi");

  /** A connection and its limit, noted while this thread asks the pool for a stream. */
  private record Asked(StreamLine line, int limit) {}

  private static final ThreadLocal<@Nullable Asked> ASKED = new ThreadLocal<>();

  private final Resources resources;
  private final IdentityTable<StreamLine> lines = new IdentityTable<>();

  Http2Hooks(Resources resources) {
    this.resources = resources;
    resources.evictors().add(this::closeIdle);
  }

  /** The arguments are the request and its exchange. */
  @SuppressWarnings("FutureReturnValueIgnored") // The woven method returns it.
  Hook.Exit getConnection(Object pool, @Nullable Object[] arguments) {
    HttpRequest request = (HttpRequest) requireNonNull(arguments[0]);
    Object exchange = requireNonNull(arguments[1]);
    ASKED.set(null);
    return (result, thrown) -> {
      Asked found = ASKED.get();
      if (found == null || !(result instanceof CompletableFuture<?> connection)) {
        return result;
      }
      Object multiExchange = MULTI_EXCHANGE.get(exchange);
      Call<?> call = JdkHooks.callOf(multiExchange);
      if (call != null && found.line.hasSettings()) {
        call.sawStreamLimit(request.uri(), found.limit);
      }
      Throwable failure =
          connection.isCompletedExceptionally()
              ? connection.handle((open, cause) -> cause).join()
              : null;
      if (!(failure instanceof IOException noStream)
          || !NO_STREAM.equals(noStream.getMessage())
          || !resources.isEnforcing()) {
        return result;
      }
      long deadline = call == null ? Long.MAX_VALUE : call.endOfWait();
      return found.line.join(
          new StreamLine.Refused(
              pool, request, exchange, Call.executorOf(multiExchange), deadline, noStream));
    };
  }

  /**
   * The client assumes a high limit until the server has named its own, and the server refuses the
   * streams that were opened on that assumption. So until then, one is allowed.
   */
  Hook.Exit streamLimit(Object connection, @Nullable Object[] arguments) {
    return (limit, thrown) -> {
      if (!(limit instanceof Integer streams)) {
        return limit;
      }
      StreamLine line = lineOf(connection);
      ASKED.set(new Asked(line, streams));
      return line.hasSettings() || !resources.isEnforcing() ? limit : (Object) 1;
    };
  }

  void settingsReceived(Object connection, @Nullable Object none) {
    lineOf(connection).settingsReceived();
  }

  void streamEnded(Object connection, @Nullable Object none) {
    StreamLine line = lines.get(connection);
    if (line != null) {
      line.moved();
    }
  }

  private StreamLine lineOf(Object connection) {
    Clock clock = resources.clock();
    return lines.getOrMake(connection, () -> new StreamLine(new Http2Socket(connection), clock));
  }

  private void closeIdle(Predicate<String> mayClose) {
    IdentityHashMap<Object, String> origins = new IdentityHashMap<>();
    for (Link link : Links.ALL.all()) {
      Object connection = link.http2Connection();
      if (connection != null) {
        origins.put(connection, link.origin());
      }
    }
    for (StreamLine line : lines.values()) {
      try {
        line.closeIfIdle(open -> !origins.containsKey(open) || mayClose.test(origins.get(open)));
      } catch (Exception fault) {
        Faults.report(fault);
      }
    }
  }
}
