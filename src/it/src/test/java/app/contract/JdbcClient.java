package app.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.sql.Connection;
import java.sql.Statement;

/**
 * A pool or a driver. While a call has its connection it visits the test's HTTP server over a bare
 * socket, so that server counts, holds and fails JDBC calls as it does any others.
 */
public abstract class JdbcClient extends Client {
  protected static final String URL = System.getProperty("database");

  /** For a pool: larger than the limit that the test sets. */
  protected static final int SIZE = 8;

  protected abstract Connection connect() throws Exception;

  @Override
  protected final void call(String url) throws Exception {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(visit(URI.create(url)) ? "SELECT 1" : "SELECT * FROM missing");
    }
  }

  @Override
  protected final AutoCloseable open(String url) throws Exception {
    Connection connection = connect();
    connection.setAutoCommit(false);
    connection.createStatement().execute("SELECT 1");
    return connection;
  }

  private static boolean visit(URI url) {
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      String request = "GET %s?%s&close HTTP/1.1\r\n\r\n".formatted(url.getPath(), url.getQuery());
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      socket.getInputStream().readAllBytes();
      return !url.getQuery().contains("fail");
    } catch (IOException reset) {
      return false;
    }
  }
}
