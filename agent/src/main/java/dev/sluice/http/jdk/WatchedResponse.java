package dev.sluice.http.jdk;

import dev.sluice.resource.Ticket;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A response whose streaming body can be collected. The JDK's own streams never are, because the
 * client points at them until the body ends.
 *
 * <p>It is a dynamic proxy so that methods which later JDKs add reach the real response too.
 */
final class WatchedResponse implements InvocationHandler {
  private static final Class<?> OF_INPUT_STREAM = BodyHandlers.ofInputStream().getClass();
  private static final Class<?> OF_LINES = BodyHandlers.ofLines().getClass();

  private final HttpResponse<?> response;
  private final Object body;

  private WatchedResponse(HttpResponse<?> response, Object body) {
    this.response = response;
    this.body = body;
  }

  /**
   * Only two handlers are sure to give their stream to the response alone. Any other, the JDK's
   * wrappers included, may run code of the application that keeps it where it cannot be watched.
   */
  @SuppressWarnings("unchecked")
  static <T> HttpResponse<T> ifStreaming(
      HttpResponse<T> response, BodyHandler<T> handler, Ticket ticket) {
    Object watched;
    if (handler.getClass() == OF_INPUT_STREAM && response.body() instanceof InputStream stream) {
      watched = WatchedStream.of(stream, ticket);
    } else if (handler.getClass() == OF_LINES && response.body() instanceof Stream<?> lines) {
      watched = WatchedLines.of(lines, ticket);
    } else {
      return response;
    }
    return (HttpResponse<T>)
        Proxy.newProxyInstance(
            WatchedResponse.class.getClassLoader(),
            new Class<?>[] {HttpResponse.class},
            new WatchedResponse(response, watched));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    try {
      return switch (method.getName()) {
        case "body" -> body;
        case "equals" -> arguments != null && proxy == arguments[0];
        default -> method.invoke(response, arguments);
      };
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
