package dev.sluice.adapter.jdk;

import dev.sluice.guard.GuardedCall;
import dev.sluice.guard.Hidden;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLSession;

/**
 * A response whose streaming body can be collected. The JDK's own streams never are, because the
 * client points at them until the body ends.
 */
final class WatchedResponse<T> implements HttpResponse<T> {
  private static final Class<?> OF_INPUT_STREAM = BodyHandlers.ofInputStream().getClass();
  private static final Class<?> OF_LINES = BodyHandlers.ofLines().getClass();

  private final HttpResponse<T> response;
  private final T body;

  @SuppressWarnings("unchecked") // The watched body has the same type as the real one.
  private WatchedResponse(HttpResponse<T> response, Object body) {
    this.response = response;
    this.body = (T) body;
  }

  @Hidden(method = "connectionLabel", optional = true)
  private static native Optional<String> labelOf(HttpResponse<?> response);

  /**
   * Wraps the response if its handler is sure to give its stream to the response alone. Only two
   * are. Any other, the JDK's wrappers included, may run code of the application that keeps the
   * stream where it cannot be watched.
   */
  static <T> HttpResponse<T> ifStreaming(
      HttpResponse<T> response, BodyHandler<T> handler, GuardedCall call) {
    if (handler.getClass() == OF_INPUT_STREAM && response.body() instanceof InputStream stream) {
      return new WatchedResponse<>(response, WatchedStream.of(stream, call));
    }
    if (handler.getClass() == OF_LINES && response.body() instanceof Stream<?> lines) {
      return new WatchedResponse<>(response, WatchedLines.of(lines, call));
    }
    return response;
  }

  @Override
  public T body() {
    return body;
  }

  /** Overrides a method that the interface has from JDK 25. */
  @SuppressWarnings({"EffectivelyPrivate", "MissingOverride"})
  public Optional<String> connectionLabel() {
    return labelOf(response);
  }

  @Override
  public int statusCode() {
    return response.statusCode();
  }

  @Override
  public HttpRequest request() {
    return response.request();
  }

  @Override
  public Optional<HttpResponse<T>> previousResponse() {
    return response.previousResponse();
  }

  @Override
  public HttpHeaders headers() {
    return response.headers();
  }

  @Override
  public Optional<SSLSession> sslSession() {
    return response.sslSession();
  }

  @Override
  public URI uri() {
    return response.uri();
  }

  @Override
  public HttpClient.Version version() {
    return response.version();
  }

  @Override
  public String toString() {
    return response.toString();
  }
}
