package dev.sluice.it.harness;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Needs {@code initdb}, {@code postgres} and {@code pg_ctl} on the path. */
final class PostgresDatabase extends Database {
  private final ServerProcess server = new ServerProcess();
  private final String data = server.folder().resolve("data").toString();
  private final String address = "jdbc:postgresql://127.0.0.1:" + server.port();
  private final String admin = address + "/postgres?user=admin";
  private final List<String> command = new ArrayList<>();

  PostgresDatabase(String... settings) throws IOException, SQLException {
    server.run("initdb", "-D", data, "-U", "admin", "-A", "trust", "--no-sync", "--no-locale");
    server.run("sed", "-i", "1i host shop all 127.0.0.1/32 password", data + "/pg_hba.conf");
    command.addAll(List.of("postgres", "-D", data, "-F", "-h", "127.0.0.1", "-k", ""));
    command.add("--port=" + server.port());
    for (String setting : settings) {
      command.add("--" + setting);
    }
    start();
    executeAt(
        admin,
        "CREATE USER " + USER + " PASSWORD '" + PASSWORD + "'",
        "CREATE DATABASE shop OWNER " + USER);
  }

  @Override
  public String url() {
    return address + "/shop?user=" + USER + "&password=" + PASSWORD;
  }

  @Override
  public String driver() {
    return "org.postgresql:postgresql";
  }

  @Override
  public long sessions() throws SQLException {
    return numberAt(admin, "SELECT count(*) FROM pg_stat_activity WHERE usename = '" + USER + "'");
  }

  /** Unlike SIGKILL, an immediate stop frees the shared memory that a restart would trip on. */
  @Override
  public void kill() {
    if (server.isAlive()) {
      server.run("pg_ctl", "stop", "-D", data, "-m", "immediate");
      Wait.until("PostgreSQL to end", () -> !server.isAlive());
    }
  }

  @Override
  public void start() throws IOException {
    server.start(() -> answers(admin), command.toArray(String[]::new));
  }

  @Override
  public void close() {
    kill();
    server.close();
  }
}
