package dev.sluice.http.jdk;

import dev.sluice.resource.Ticket;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.http.HttpResponse;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A response whose streaming body can be collected. The JDK's own streams never are, because the
 * client points at them until the body ends.
 *
 * <p>It is a dynamic proxy so that methods which later JDKs add reach the real response too.
 */
final class WatchedResponse implements InvocationHandler {
  private final HttpResponse<?> response;
  private final Object body;

  private WatchedResponse(HttpResponse<?> response, Object body) {
    this.response = response;
    this.body = body;
  }

  /** For a response made by one of the JDK's own body handlers. */
  @SuppressWarnings("unchecked")
  static <T> HttpResponse<T> ifStreaming(HttpResponse<T> response, Ticket ticket) {
    Object body = response.body();
    Object watched;
    if (body instanceof InputStream stream
        && body.getClass().getModule() == HttpResponse.class.getModule()) {
      watched = WatchedStream.of(stream, ticket);
    } else if (body instanceof Stream<?> lines) {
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
