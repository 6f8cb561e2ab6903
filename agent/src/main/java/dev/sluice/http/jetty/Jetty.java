package dev.sluice.http.jetty;

import dev.sluice.http.NewClients;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** Jetty 12's {@code HttpClient}: where the hooks go. */
public final class Jetty implements Library {
  private static final String DESTINATION = "client.transport.HttpDestination";
  private static final String EXCHANGE = "client.transport.HttpExchange";
  private static final String REQUEST = "client.transport.HttpRequest";
  private static final String RECEIVER = "client.transport.HttpReceiver";
  private static final String STREAM_LISTENER = "client.InputStreamResponseListener";
  private static final String CONNECTOR = "io.ClientConnector";

  @Override
  public String id() {
    return "jetty";
  }

  @Override
  public String root() {
    return "org.eclipse.jetty.";
  }

  @Override
  public List<String> classes() {
    return List.of(DESTINATION, EXCHANGE, REQUEST, RECEIVER, STREAM_LISTENER, CONNECTOR);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    JettyHooks hooks = new JettyHooks(resources);
    plan.type(DESTINATION)
        .needs("getScheme", "getHost", "getPort", "getHttpClient", "connectionPool")
        .needs("remove(L*/Connection;)Z")
        .around(hooks::send, "send(L*HttpExchange;)V")
        .around(hooks::abortQueued, "?abortExchanges", "?abort")
        .before(hooks::countQueued, "getQueuedRequestCount")
        .after(hooks::released, "release")
        .around(hooks::sweep, "sweep");
    plan.type(EXCHANGE)
        .needs("getRequest", "getResponse")
        .around(hooks::abort, "abort")
        .around(hooks::responseComplete, "responseComplete")
        .after(hooks::associated, "associate");
    plan.type(REQUEST)
        .needs(
            "sent",
            "getTimeoutNanoTime",
            "getAbortCause",
            "getConversation",
            "getAttributes",
            "abort")
        .around(Exchange::notifyQueuedOnce, "notifyQueued");
    plan.type(RECEIVER)
        .needs("getHttpExchange")
        .after(hooks::received, "responseHeaders", "responseContentAvailable");
    plan.type(STREAM_LISTENER).after(hooks::handedOver, "get(J*");
    plan.type("client.AbstractConnectionPool")
        .needs("pool", "getMaxConnectionCount", "getIdleConnectionCount");
    plan.optionalType("util.Pool").needs("acquire()*");

    // A connector has the selectors, which are descriptors of the client's own.
    NewClients clients = new NewClients(resources, "Jetty client");
    plan.type(CONNECTOR)
        .around((connector, none) -> clients.create(result -> connector), "doStart")
        .after((connector, none) -> resources.owners().remove(connector), "doStop");
  }
}
