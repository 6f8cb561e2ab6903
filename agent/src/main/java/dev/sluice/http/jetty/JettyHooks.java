package dev.sluice.http.jetty;

import static java.util.Objects.requireNonNull;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Supertype;
import java.util.Deque;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Jetty: what the hooks do. None of them blocks.
 *
 * <p>The client gives each request, redirect and authentication retry to its destination as an
 * exchange, so each of those takes a permit of the origin that it goes to.
 */
final class JettyHooks {
  private static final Supertype WEB_SOCKET = new Supertype("CoreClientUpgradeRequest");
  private static final Member.Method REQUEST = Member.method("getRequest", 0);
  private static final Member.Method METHOD = Member.method("getMethod", 0);
  private static final Member.Method ATTRIBUTES = Member.method("getAttributes", 0);
  private static final Member.Method RESPONSE = Member.method("getResponse", 0);
  private static final Member.Method STATUS = Member.method("getStatus", 0);
  private static final Member.Method CURRENT = Member.method("getHttpExchange", 0);
  private static final Member.Method CONVERSATION = Member.method("getConversation", 0);
  private static final Member.Method EXCHANGES = Member.method("getExchanges", 0);
  private static final int SWITCHING_PROTOCOLS = 101;
  private static final int FIRST_FINAL_STATUS = 200;

  private final Resources resources;
  private final IdentityTable<Destination> destinations = new IdentityTable<>();
  private final IdentityTable<Exchange> exchanges = new IdentityTable<>();

  JettyHooks(Resources resources) {
    this.resources = resources;
    resources.evictors().add(this::closeIdle);
  }

  /** An exchange comes this way again once admitted, and when its connection was found closed. */
  Hook.@Nullable Exit send(Object jettys, @Nullable Object[] arguments) throws Exception {
    Object exchange = requireNonNull(arguments[0]);
    if (Exchange.isResumed(exchange) || exchanges.get(exchange) != null) {
      return null;
    }
    Destination destination = destinations.getOrMake(jettys, () -> new Destination(jettys));
    Object request = REQUEST.get(exchange);
    // A tunnel is opened for a call that has a permit. A WebSocket is no call.
    if (isWebSocket(request) || "CONNECT".equals(METHOD.get(request))) {
      return null;
    }
    Exchange call =
        new Exchange(
            exchange,
            request,
            jettys,
            destination,
            resources.ticket(Kind.HTTP, destination.origin()),
            exchanges);
    try {
      return call.start() ? null : (Hook.Skip) (none, not) -> none;
    } catch (Exception | Error fault) {
      call.end(Ticket::close);
      throw fault;
    }
  }

  /** Its scheme need not say so. */
  private static boolean isWebSocket(Object request) {
    Map<?, ?> attributes = (Map<?, ?>) ATTRIBUTES.get(request);
    return !attributes.isEmpty() && attributes.values().stream().anyMatch(WEB_SOCKET::isOf);
  }

  /** A connect has failed or the client is stopping, and Jetty fails every queued request. */
  Hook.@Nullable Exit abortQueued(Object jettys, @Nullable Object[] arguments) {
    Destination destination = destinations.get(jettys);
    if (destination != null && arguments[0] instanceof Throwable cause) {
      destination.waiting().forEach(call -> call.abortIfWaiting(cause));
    }
    return null;
  }

  /** A destination whose calls all wait here looks unused, and Jetty would stop it. */
  Hook.@Nullable Exit sweep(Object jettys, @Nullable Object[] arguments) {
    Destination destination = destinations.get(jettys);
    return destination == null || destination.waiting().isEmpty()
        ? null
        : (Hook.Skip) (none, not) -> false;
  }

  /** Adds the calls that wait here. Not for Jetty itself, which would open connections for them. */
  Hook.@Nullable Exit countQueued(Object jettys) {
    Destination destination = destinations.get(jettys);
    if (destination == null || destination.waiting().isEmpty() || isJettyCounting()) {
      return null;
    }
    int here = (int) destination.waiting().stream().filter(call -> !call.ticket().isOpen()).count();
    return (queued, thrown) -> queued instanceof Integer there ? (Object) (there + here) : queued;
  }

  private static boolean isJettyCounting() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(frame -> !frame.getMethodName().equals("getQueuedRequestCount"))
                    .skip(1)
                    .limit(1)
                    .map(StackWalker.StackFrame::getClassName)
                    .anyMatch(
                        caller ->
                            caller.endsWith(".HttpDestination")
                                || caller.endsWith(".AbstractConnectionPool")));
  }

  Hook.@Nullable Exit abort(Object exchange, @Nullable Object[] arguments) {
    Exchange call = exchanges.get(exchange);
    if (call != null) {
      call.end(Ticket::fail);
    }
    return null;
  }

  /** This comes before any listener hears of the end, so a next call finds the permit free. */
  Hook.@Nullable Exit responseComplete(Object exchange, @Nullable Object[] arguments) {
    Exchange call = exchanges.get(exchange);
    if (call == null) {
      return null;
    }
    int status = (Integer) STATUS.get(RESPONSE.get(exchange));
    if (arguments[0] != null) {
      call.end(Ticket::fail);
    } else if (status >= FIRST_FINAL_STATUS || status == SWITCHING_PROTOCOLS) {
      call.end(Ticket::succeed);
    }
    return null;
  }

  void associated(Object exchange, @Nullable Object result) {
    Exchange call = exchanges.get(exchange);
    if (call != null) {
      call.connected();
    }
  }

  void released(Object jettys, @Nullable Object none) {
    Destination destination = destinations.get(jettys);
    if (destination != null) {
      destination.released();
    }
  }

  void received(Object receiver, @Nullable Object none) throws Exception {
    Object exchange = CURRENT.call(receiver);
    Exchange call = exchange == null ? null : exchanges.get(exchange);
    if (call != null) {
      call.ticket().progressed();
    }
  }

  /** This thread is about to read the body as a stream, and may make other calls meanwhile. */
  void handedOver(Object listener, @Nullable Object response) {
    Object conversation = CONVERSATION.get(REQUEST.get(requireNonNull(response)));
    Object exchange = ((Deque<?>) EXCHANGES.get(conversation)).peekLast();
    Exchange call = exchange == null ? null : exchanges.get(exchange);
    if (call != null) {
      call.ticket().adopt();
    }
  }

  private void closeIdle(Predicate<String> mayClose) {
    for (Destination destination : destinations.values()) {
      try {
        destination.closeIdle(mayClose);
      } catch (Exception fault) {
        Faults.report(fault);
      }
    }
  }
}
