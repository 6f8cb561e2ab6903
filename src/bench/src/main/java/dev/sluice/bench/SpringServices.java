package dev.sluice.bench;

import bench.app.Pace;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The processor time that a Spring Boot service spends on a request, with and without the agent.
 *
 * <p>Two JVMs with the same options end up compiled differently, by about as much as the agent
 * costs. So each side is the median of several, and all take short turns, so that drift hits them
 * alike.
 */
final class SpringServices {
  private static final int JVMS_A_SIDE = Integer.getInteger("bench.jvms", 3);
  private static final int WARMING_TURNS = 30;
  private static final int FLAT_OUT_TURNS = 10;
  private static final int PACED_TURNS = 30;
  private static final double GOAL = 1.02;

  @FunctionalInterface
  private interface Turn {
    double microsPerRequest(SpringServer server) throws IOException;
  }

  /** Those at even places have the agent. */
  private final List<SpringServer> servers = new ArrayList<>();

  private SpringServices() {}

  static List<Row> measure() throws Exception {
    SpringServices services = new SpringServices();
    try (Postgres database = new Postgres()) {
      try {
        services.start(database);
        return services.compare();
      } finally {
        for (SpringServer server : services.servers) {
          server.close();
        }
      }
    }
  }

  private void start(Postgres database) throws IOException, SQLException {
    try (Connection connection = DriverManager.getConnection(database.url());
        Statement statement = connection.createStatement()) {
      statement.execute("create table product (id bigint primary key, name text)");
      statement.execute("insert into product values (1, 'Kettle')");
    }
    for (int i = 0; i < JVMS_A_SIDE; i++) {
      servers.add(new SpringServer(Programs.SLUICE, database));
      servers.add(new SpringServer(Programs.BARE, database));
    }
  }

  private List<Row> compare() throws IOException {
    for (int turn = 0; turn < WARMING_TURNS; turn++) {
      Samples round = new Samples();
      for (SpringServer server : servers) {
        round.add(server.flatOut(2000));
      }
      round.print("us while warming");
    }
    Row flatOut = takeTurns("flat out", FLAT_OUT_TURNS, SpringServices::flatOutTurn);
    Row paced = takeTurns(Pace.PER_SECOND + " a second", PACED_TURNS, SpringServices::pacedTurn);
    // Last, since a scrape runs new code and so has some of the old compiled again.
    for (int i = 0; i < servers.size(); i++) {
      if (servers.get(i).publishesSluicesTimers() != hasAgent(i)) {
        throw new IOException("Sluice's meters belong in the JVMs with the agent, and only there");
      }
    }
    return List.of(paced, flatOut);
  }

  private static double flatOutTurn(SpringServer server) throws IOException {
    server.flatOut(1500); // After a rest, Sluice records the sites of a thousand calls.
    return server.flatOut(1500);
  }

  private static double pacedTurn(SpringServer server) throws IOException {
    server.flatOut(30); // After a rest the caches are cold, and HikariCP tests its connections.
    return server.paced(150);
  }

  private Row takeTurns(String rate, int count, Turn turn) throws IOException {
    List<Samples> turns = Stream.generate(Samples::new).limit(servers.size()).toList();
    for (int round = 0; round < count; round++) {
      for (int i = 0; i < servers.size(); i++) {
        turns.get(i).add(turn.microsPerRequest(servers.get(i)));
      }
    }
    Samples sluice = new Samples();
    Samples bare = new Samples();
    for (int i = 0; i < servers.size(); i++) {
      (hasAgent(i) ? sluice : bare).add(turns.get(i).median());
      turns
          .get(i)
          .print("us in the turns of a JVM " + (hasAgent(i) ? "with the agent" : "without"));
    }
    sluice.print("us with the agent, " + rate);
    bare.print("us without, " + rate);
    String work = "A Spring Boot request, " + rate;
    return new Row(work, "µs", sluice.median(), "no agent", bare.median(), GOAL);
  }

  private static boolean hasAgent(int place) {
    return place % 2 == 0;
  }
}
