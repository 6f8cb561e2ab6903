package dev.sluice.http.jdk;

import dev.sluice.gate.Gate;
import dev.sluice.guard.OriginName;
import dev.sluice.http.NewClients;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * {@code java.net.http.HttpClient}: what the hooks do. The first puts a {@link Call} in the place
 * of the application's body handler, and the others find it there.
 */
final class JdkHooks {
  private static final Member.Field HANDLER = Member.field("responseHandler");
  private static final Member.Field EXCHANGE = Member.field("exchange");
  private static final Member.Field MULTI_EXCHANGE = Member.field("multi");
  private static final Member.Field IMPLEMENTATION = Member.field("impl");
  private static final Member.Method IS_WEB_SOCKET = Member.method("isWebSocket", 0);

  private final Resources resources;
  private final NewClients newClients;
  private final Links links = Links.ALL;
  private final IdleSockets idleSockets = new IdleSockets();

  JdkHooks(Resources resources) {
    this.resources = resources;
    newClients = new NewClients(resources, "JDK HttpClient");
    resources.evictors().add(mayClose -> idleSockets.close(links.all(), mayClose));
  }

  /** The client is its own key: it lives until its selector has stopped. */
  Hook.Exit create(Object type, @Nullable Object[] arguments) {
    return newClients.create(facade -> facade == null ? null : IMPLEMENTATION.get(facade));
  }

  /** Both {@code send} and {@code sendAsync} come this way. */
  Hook.@Nullable Exit send(Object client, @Nullable Object[] arguments) {
    if (!(arguments[0] instanceof HttpRequest request)
        || !(arguments[1] instanceof BodyHandler<?> handler)
        || isWebSocket(request)) {
      return null;
    }
    idleSockets.add(client);
    URI uri = request.uri();
    String origin = OriginName.of(uri.getScheme(), uri.getHost(), uri.getPort());
    Terms terms = request.timeout().map(JdkHooks::within).orElse(Terms.DEFAULT);
    Duration connect = ((HttpClient) client).connectTimeout().orElse(null);
    if (connect != null) {
      terms = terms.withConnectTimeout(TimeUnit.NANOSECONDS.convert(connect));
    }
    Ticket ticket = resources.ticket(Kind.HTTP, origin);
    Link link = links.between(client, ticket.resource());
    boolean mayUseHttp2 = mayUseHttp2(request, client);
    terms = terms.withSockets(link.sockets(mayUseHttp2));
    Gate streams = link.streams();
    // A holder may have the very streams that it would wait for, and a cap sees no deadlock.
    if (streams != null && ticket.caller().holds() == 0 && mayUseHttp2) {
      terms = terms.withCap(streams);
    }
    boolean blocking = arguments[3] == null;
    Call<?> call = new Call<>(handler, ticket, terms, new Call.Sender(link, uri, blocking));
    Hook.Exit sent = call::sent; // First: without it, a call that has waited would never start.
    arguments[1] = call;
    return sent;
  }

  static Hook.@Nullable Exit start(Object exchange, @Nullable Object[] arguments) {
    if (!(HANDLER.get(exchange) instanceof Call<?> call)) {
      return null;
    }
    return call.start(exchange, arguments);
  }

  /** {@code cancel(false)} leaves an exchange running; every other form stops it. */
  static Hook.@Nullable Exit cancel(Object exchange, @Nullable Object[] arguments) {
    return HANDLER.get(exchange) instanceof Call<?> call && !Boolean.FALSE.equals(arguments[0])
        ? Hook.Exit.always(call::withdraw)
        : null;
  }

  static void sendingHeaders(Object protocolExchange, @Nullable Object result) throws Exception {
    if (HANDLER.get(MULTI_EXCHANGE.get(EXCHANGE.get(protocolExchange))) instanceof Call<?> call) {
      call.connected(protocolExchange);
    }
  }

  /**
   * The client gives its executor a further task for any subscriber that is not its own. It is to
   * judge the application's, and not Sluice's wrapper.
   */
  static Hook.@Nullable Exit needsExecutor(Object type, @Nullable Object[] arguments) {
    if (arguments[0] instanceof WatchedSubscriber<?> watched) {
      arguments[0] = watched.wrapped();
    }
    return null;
  }

  static @Nullable Call<?> callOf(Object multiExchange) {
    return HANDLER.get(multiExchange) instanceof Call<?> call ? call : null;
  }

  private static boolean mayUseHttp2(HttpRequest request, Object client) {
    return request.version().orElse(((HttpClient) client).version()) == HttpClient.Version.HTTP_2;
  }

  /** Its handshake ends while its socket lives on, and the JDK casts its response. */
  private static boolean isWebSocket(HttpRequest request) {
    return request.getClass().getName().equals("jdk.internal.net.http.HttpRequestImpl")
        && (Boolean) IS_WEB_SOCKET.get(request);
  }

  private static Terms within(Duration timeout) {
    return Terms.DEFAULT.withTimeout(TimeUnit.NANOSECONDS.convert(timeout));
  }
}
