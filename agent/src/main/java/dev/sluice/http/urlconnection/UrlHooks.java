package dev.sluice.http.urlconnection;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.support.AgentThread;
import dev.sluice.support.IdentityTable;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/** {@code HttpURLConnection}: finds the {@link Exchange} that each hook concerns. */
final class UrlHooks {
  private static final int FRAMES_TO_CALLER = 6;
  private static final Member.Field OUTER = Member.field("this$0");

  private final Resources resources;
  private final IdentityTable<Exchange> byConnection = new IdentityTable<>();
  private final Sockets sockets = new Sockets();

  UrlHooks(Resources resources) {
    this.resources = resources;
    resources.evictors().add(sockets::closeIdle);
    resources
        .owners()
        .countUnreadWith(
            () -> (int) byConnection.values().stream().filter(Exchange::isUnread).count());
  }

  Hook.@Nullable Exit openSocket(Object connection, @Nullable Object[] arguments) {
    if (AgentThread.isCurrentExempt()) {
      return null;
    }
    return exchange(connection).openSocket((HttpURLConnection) connection);
  }

  /** A method that may send the request, but gives the application no body. */
  Hook.Exit use(Object connection, @Nullable Object[] arguments) {
    return exchange(connection).enter((HttpURLConnection) connection, false);
  }

  Hook.Exit askForBody(Object connection, @Nullable Object[] arguments) {
    Exchange exchange = exchange(connection);
    return exchange.enter((HttpURLConnection) connection, exchange.isOutermost() && !isForStatus());
  }

  void disconnected(Object connection, @Nullable Object result) {
    Exchange exchange = byConnection.get(connection);
    if (exchange != null) {
      exchange.end();
    }
  }

  void bodyRead(Object stream, @Nullable Object count) {
    Exchange exchange = byConnection.get(OUTER.get(stream));
    if (exchange != null) {
      exchange.read(count instanceof Integer bytes && bytes < 0);
    }
  }

  Hook.@Nullable Exit closeBody(Object stream, @Nullable Object[] arguments) {
    Exchange exchange = byConnection.get(OUTER.get(stream));
    return exchange == null ? null : Hook.Exit.always(exchange::end);
  }

  /** The socket is going back to the keep-alive cache, or being closed. */
  Hook.@Nullable Exit releaseSocket(Object socket, @Nullable Object[] arguments) {
    Exchange exchange = sockets.user(socket);
    return exchange == null ? null : exchange.releaseSocket(socket);
  }

  /** {@code getResponseCode} sends the request by asking for the body itself. */
  private static boolean isForStatus() {
    return StackWalker.getInstance()
        .walk(frames -> frames.limit(FRAMES_TO_CALLER).anyMatch(UrlHooks::isGetResponseCode));
  }

  private static boolean isGetResponseCode(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(HttpURLConnection.class.getName())
        && frame.getMethodName().equals("getResponseCode");
  }

  private Exchange exchange(Object connection) {
    return byConnection.getOrMake(connection, () -> new Exchange(resources, sockets));
  }
}
