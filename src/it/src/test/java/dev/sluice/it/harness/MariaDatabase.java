package dev.sluice.it.harness;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Needs {@code mariadb-install-db} and {@code mariadbd} on the path. */
final class MariaDatabase extends Database {
  private final ServerProcess server = new ServerProcess();
  private final String address = "jdbc:mariadb://127.0.0.1:" + server.port();
  private final String admin = address + "/?user=root";
  private final List<String> command = new ArrayList<>();

  MariaDatabase(String... settings) throws IOException, SQLException {
    String data = "--datadir=" + server.folder().resolve("data");
    String smallLog = "--innodb-log-file-size=4M";
    server.run(
        "mariadb-install-db",
        "--no-defaults",
        data,
        smallLog,
        "--skip-test-db",
        "--auth-root-authentication-method=normal");
    command.addAll(List.of("mariadbd", "--no-defaults", data, smallLog, "--skip-name-resolve"));
    command.addAll(List.of("--bind-address=127.0.0.1", "--port=" + server.port()));
    command.add("--socket=" + server.folder().resolve("socket"));
    command.add("--innodb-flush-log-at-trx-commit=2");
    for (String setting : settings) {
      command.add("--" + setting);
    }
    start();
    executeAt(
        admin,
        "CREATE DATABASE shop",
        "GRANT ALL ON shop.* TO " + USER + " IDENTIFIED BY '" + PASSWORD + "'");
  }

  @Override
  public String url() {
    return address + "/shop?user=" + USER + "&password=" + PASSWORD;
  }

  @Override
  public String driver() {
    return "org.mariadb.jdbc:mariadb-java-client";
  }

  @Override
  public long sessions() throws SQLException {
    return numberAt(
        admin, "SELECT count(*) FROM information_schema.processlist WHERE user = '" + USER + "'");
  }

  @Override
  public void kill() {
    server.kill();
  }

  @Override
  public void start() throws IOException {
    server.start(() -> answers(admin), command.toArray(String[]::new));
  }

  @Override
  public void close() {
    server.close();
  }
}
