package dev.sluice.adapter.jdk;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Scope;
import java.net.http.HttpResponse.BodyHandler;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The parts of the client that both {@code jdk-httpclient} and {@code jdk-http2} reach into. A
 * "multi" is its {@code MultiExchange}: one call, with an exchange for each redirect or retry.
 */
final class Internals {
  static final String ROOT = "jdk.internal.";
  static final String PACKAGE = ROOT + "net.http.";
  static final String CLIENT = PACKAGE + "HttpClientImpl";
  static final String MULTI = PACKAGE + "MultiExchange";

  static final Scope SCOPE = Scope.of(Internals.class);

  private Internals() {}

  @Hidden(type = PACKAGE + "Exchange", field = "multi")
  static native Object multiOf(Object exchange);

  @Hidden(type = MULTI, field = "responseHandler")
  private static native BodyHandler<?> handlerOf(Object multi);

  @Hidden(type = MULTI, field = "executor")
  private static native Executor delegatingExecutorOf(Object multi);

  @Hidden(type = CLIENT + "$DelegatingExecutor", field = "delegate")
  private static native Executor delegateOf(Executor delegating);

  @Hidden(type = CLIENT, field = "selmgr")
  private static native Thread selectorOf(Object client);

  @Hidden(type = CLIENT + "$SelectorManager", method = "wakeupSelector")
  private static native void wake(Thread selector);

  /** Null for a call that is not guarded, such as a WebSocket's handshake. */
  static @Nullable JdkCall<?> callOf(Object multi) {
    return handlerOf(multi) instanceof JdkCall<?> call ? call : null;
  }

  /** The executor that the client was built with, or its own. */
  static Executor executorOf(Object multi) {
    return delegateOf(delegatingExecutorOf(multi));
  }

  /** Frees the descriptors of closed channels, which stay open until their selector next runs. */
  static void wakeSelector(Object client) {
    wake(selectorOf(client));
  }
}
