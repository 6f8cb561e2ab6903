package dev.sluice.http.reactor;

import static java.util.Objects.requireNonNull;

import dev.sluice.guard.OriginName;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Supertype;
import java.lang.reflect.Proxy;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reactor Netty: what the hooks do. They run on event loops, and never block.
 *
 * <p>The client asks its provider for a connection once for each subscription, redirect and retry,
 * so each of those is one {@link Attempt}, charged to the origin that it goes to.
 */
final class ReactorHooks {
  private static final Supertype HANDLER = new Supertype("HttpClientHandler");
  private static final Supertype LAST_CONTENT = new Supertype("LastHttpContent");
  private static final Member.Field TARGET = Member.field("toURI");
  private static final Member.Field WEB_SOCKET = Member.field("websocketClientSpec");
  private static final Member.Field SCHEME = Member.field("scheme");
  private static final Member.Field HOST = Member.field("host");
  private static final Member.Field PORT = Member.field("port");
  private static final Member.Field OBSERVERS = Member.field("observers");
  private static final Member.Field SINK = Member.field("sink");
  private static final Member.Field HAS_HEADERS = Member.field("started");

  private final Resources resources;
  private final PoolLimits limits = new PoolLimits();
  private final IdentityTable<Pool> pools = new IdentityTable<>();
  private final IdentityTable<Attempt> byOperations = new IdentityTable<>();

  ReactorHooks(Resources resources) {
    this.resources = resources;
  }

  /** The arguments are the configuration, the observer, the request's handler and the resolver. */
  Hook.@Nullable Exit acquire(Object provider, @Nullable Object[] arguments) throws Exception {
    Object handler = arguments[2];
    // A WebSocket is no call: it would keep a permit for as long as it is open.
    if (handler == null || !HANDLER.isOf(handler) || WEB_SOCKET.find(handler) != null) {
      return null;
    }
    Object target = TARGET.get(handler);
    String scheme = (String) SCHEME.get(target);
    Object config = requireNonNull(arguments[0]);
    Object observer = requireNonNull(arguments[1]);
    Object response = SINK.get(((Object[]) OBSERVERS.get(observer))[0]);
    String host = (String) HOST.get(target);
    int port = (Integer) PORT.get(target);
    Copy copy = Copy.of(provider);

    Ticket ticket = resources.ticket(Kind.HTTP, OriginName.of(scheme, host, port));
    try {
      Pool pool = limits.of(ticket.resource(), provider, config, host, port);
      Attempt attempt = new Attempt(ticket, pool, observer, byOperations);
      arguments[1] = attempt.listen(copy, response);
      return (connection, thrown) ->
          connection == null ? null : attempt.admit(connection, copy, config, response);
    } catch (Exception | Error fault) {
      ticket.close();
      throw fault;
    }
  }

  /**
   * A provider is about to ask a pool. The second argument is the observer, the fourth the pool.
   */
  Hook.@Nullable Exit reachPool(Object provider, @Nullable Object[] arguments) {
    Object observer = requireNonNull(arguments[1]);
    Object real = requireNonNull(arguments[3]);
    if (Proxy.isProxyClass(observer.getClass())
        && Proxy.getInvocationHandler(observer) instanceof Attempt attempt
        && attempt.pool().reached(real)) {
      pools.put(real, attempt.pool());
    }
    return null;
  }

  /** Adds the calls that wait here to a pool's own count. */
  Hook.Exit countPending(Object real) {
    Pool pool = pools.get(real);
    int here = pool == null ? 0 : pool.waiting().get();
    return (pending, thrown) ->
        pending instanceof Integer there ? (Object) (there + here) : pending;
  }

  boolean mayCloseIn(Object real, Predicate<String> mayClose) {
    Pool pool = pools.get(real);
    return pool == null || mayClose.test(pool.origin());
  }

  /** The second argument is a part of a response. */
  Hook.@Nullable Exit receive(Object operations, @Nullable Object[] arguments) {
    Attempt attempt = byOperations.get(operations);
    if (attempt == null) {
      return null;
    }
    // "100 Continue" has a last part too, but does not count as the response's headers.
    if (LAST_CONTENT.isOf(arguments[1]) && (Boolean) HAS_HEADERS.get(operations)) {
      return attempt.receiveLast();
    }
    attempt.progressed();
    return null;
  }
}
