package dev.sluice.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import app.harness.Probe;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** The other tests pass for the right reason only if the harness can see what goes wrong. */
class HarnessIT {
  @Test
  void forkSeesOnlyTheLibrariesItNames() throws Exception {
    Fork fork = Fork.of(Probe.class).withoutAgent();
    try (Jvm jvm = fork.libraries(Libraries.HIKARI + ":4.0.3", Libraries.H2).start()) {
      assertThat(jvm.call("locate", "com.zaxxer.hikari.HikariConfig").text("location"))
          .contains("HikariCP-4.0.3.jar");
      assertThat(jvm.call("locate", "org.slf4j.Logger").text("location")).contains("slf4j-api");
      assertThat(jvm.call("locate", "org.h2.Driver").text("location")).contains("h2-");
      assertThat(jvm.call("locate", "org.postgresql.Driver").text("location")).isEqualTo("null");
    }
  }

  @Test
  void leakOrInternalFaultFailsTheTest() throws Exception {
    Jvm jvm = Fork.of(Probe.class).withoutAgent().start();
    jvm.call("complain", "[sluice] LEAK pool:a lost|  at app.A.b(A.java:1)|c.D.e(D.java:2)");
    assertThat(jvm.awaitAlert("LEAK").resource()).isEqualTo("pool:a");
    assertThat(jvm.awaitAlert("LEAK").frames()).containsExactly("app.A.b(A.java:1)");
    assertThatThrownBy(jvm::close).hasMessageContaining("unexpected leak");

    Jvm faulty =
        Fork.of(Probe.class).withoutAgent().start().call("complain", "[sluice] internal fault");
    assertThatThrownBy(faulty::close).hasMessageContaining("had an internal fault");
  }

  @Test
  void unguardedClientIsSeenAtItsFullConcurrencyAndRunsOutOfDescriptors() throws Exception {
    try (Origin secure = Origin.https();
        Origin plain = Origin.http();
        Jvm jvm = Fork.of(Probe.class).withoutAgent().trustingOrigins().descriptors(64).start()) {
      assertThat(jvm.call("fetch", secure.url("/?meet=8&chunked"), 8).number("ok")).isEqualTo(8);
      assertThat(secure.peak()).isEqualTo(8);
      jvm.call("hoard", plain.url("/?hold=body"), 64);
      assertThat(jvm.text("hoard")).contains("Too many open files");
    }
  }

  @Test
  void h2CountsSessionsAndRestarts() throws Exception {
    countsSessionsAndRestarts(Database.h2());
  }

  @Full
  @Test
  void realServersCountSessionsAndRestart() throws Exception {
    countsSessionsAndRestarts(Database.postgres());
    countsSessionsAndRestarts(Database.mariadb());
  }

  private static void countsSessionsAndRestarts(Database database) throws Exception {
    try (database;
        Connection open = DriverManager.getConnection(database.url())) {
      database.execute("CREATE TABLE kept (id INT)");
      Wait.until("one session", () -> database.sessions() == 1);
      database.kill();
      assertThat(open.isValid(5)).isFalse();
      assertThatThrownBy(() -> DriverManager.getConnection(database.url()))
          .isInstanceOf(SQLException.class);
      database.start();
      assertThat(database.number("SELECT COUNT(*) FROM kept")).isZero();
    }
  }
}
