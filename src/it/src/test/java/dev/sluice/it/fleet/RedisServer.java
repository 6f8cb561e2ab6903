package dev.sluice.it.fleet;

import dev.sluice.it.harness.ServerProcess;
import dev.sluice.it.harness.Shell;
import dev.sluice.it.harness.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A server that saves nothing. {@code -Dit.redis=valkey-server} runs the tests on Valkey. */
final class RedisServer implements AutoCloseable {
  private static final String PROGRAM = System.getProperty("it.redis", "redis-server");

  private final ServerProcess server = new ServerProcess();
  private final String socket = server.folder().resolve("admin.sock").toString();

  RedisServer() throws IOException {}

  int port() {
    return server.port();
  }

  String url() {
    return "redis://127.0.0.1:" + port();
  }

  RedisServer start() throws IOException {
    return start("--port", "" + port(), "--bind", "127.0.0.1");
  }

  /** Its certificate is for the first of its addresses, 127.0.0.1 and 127.0.0.2. */
  void startWithTls() throws IOException, GeneralSecurityException {
    char[] password = Tls.PASSWORD.toCharArray();
    KeyStore store = KeyStore.getInstance(Tls.store().toFile(), password);
    String alias = store.aliases().nextElement();
    Files.writeString(
        server.folder().resolve("tls.pem"),
        pem("PRIVATE KEY", store.getKey(alias, password).getEncoded())
            + pem("CERTIFICATE", store.getCertificate(alias).getEncoded()));
    String options =
        "--port 0 --tls-port %d --bind 127.0.0.1 127.0.0.2 --tls-auth-clients no"
            + " --tls-cert-file tls.pem --tls-key-file tls.pem";
    start(options.formatted(port()).split(" "));
  }

  String command(String... words) {
    List<String> command = new ArrayList<>(List.of("redis-cli", "-s", socket));
    command.addAll(List.of(words));
    return Shell.run(command).strip();
  }

  /** The members that the server lists for a resource. */
  int members(String resource) {
    return Math.max(0, Integer.parseInt(command("HLEN", "sluice:v1:enforce:" + resource)) - 1);
  }

  void kill() {
    server.kill();
  }

  @Override
  public void close() {
    server.close();
  }

  private RedisServer start(String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of(PROGRAM, "--save", "", "--unixsocket", socket));
    command.addAll(List.of(options));
    server.start(this::answers, command.toArray(String[]::new));
    return this;
  }

  private boolean answers() {
    try {
      return command("PING").equals("PONG");
    } catch (IllegalStateException notYet) {
      return false;
    }
  }

  private static String pem(String label, byte[] content) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content));
  }
}
