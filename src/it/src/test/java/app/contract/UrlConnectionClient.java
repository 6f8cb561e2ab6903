package app.contract;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;

public final class UrlConnectionClient extends Client {
  @Override
  protected void call(String url) throws IOException {
    URLConnection connection = URI.create(url).toURL().openConnection();
    connection.setConnectTimeout(CONNECT_MILLIS);
    try (InputStream body = connection.getInputStream()) {
      if (body.readAllBytes().length < connection.getContentLength()) {
        throw new EOFException("HttpURLConnection does not itself object to a short body");
      }
    }
  }

  @Override
  protected AutoCloseable open(String url) throws IOException {
    return URI.create(url).toURL().openStream();
  }
}
