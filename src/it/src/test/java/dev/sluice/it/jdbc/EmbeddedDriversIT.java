package dev.sluice.it.jdbc;

import static app.jdbc.Connections.DRIVER_MANAGER;
import static dev.sluice.it.harness.Libraries.H2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Alert;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.OnEachJdk;
import java.util.List;
import org.junit.jupiter.api.Test;

/** SQLite, the general route for drivers that Sluice does not know, and wrappers. */
class EmbeddedDriversIT {
  private static final String SQLITE = "org.xerial:sqlite-jdbc:3.54.1.0";
  private static final String HSQLDB = "org.hsqldb:hsqldb:2.7.4";
  private static final String DERBY = "org.apache.derby:derby:10.16.1.1";
  private static final String P6SPY = "p6spy:p6spy:3.9.1";
  private static final String HSQLDB_NAME = "jdbc:hsqldb:mem:shop";

  @Test
  void sqliteIsGuardedOnBothRoutesAndALeakedLockIsFreed() throws Exception {
    Fork fork =
        OnePermit.fork(SQLITE)
            .settings("rule.queued.match=jdbc:sqlite:locked.db", "rule.queued.queue=1")
            .expectingLeaks();
    try (Jvm jvm = fork.start()) {
      OnePermit shop =
          new OnePermit(jvm, "jdbc:sqlite:shop.db?foreign_keys=on", "jdbc:sqlite:shop.db");
      shop.assertLastsUntil("close", "statement");
      shop.through("org.sqlite.SQLiteDataSource").assertLastsUntil("close");
      shop.take();
      jvm.call("end", "abort");
      shop.assertTaken(); // Its abort() does nothing.

      jvm.call("open", DRIVER_MANAGER, "jdbc:sqlite:locked.db").call("execute", "BEGIN");
      assertThat(jvm.call("execute", "CREATE TABLE t (id INT)").text("execute")).isEqualTo("ok");
      jvm.call("drop").call("open", DRIVER_MANAGER, "jdbc:sqlite:locked.db");
      // This needs the write lock, and that the first table was not committed.
      assertThat(jvm.call("execute", "CREATE TABLE t (id INT)").text("execute")).isEqualTo("ok");
      assertThat(jvm.awaitAlert("LEAK").resource()).isEqualTo("jdbc:sqlite:locked.db");
    }
  }

  @Test
  void aDroppedConnectionStillKeepsItsInMemoryDatabase() throws Exception {
    try (Jvm jvm = OnePermit.fork(SQLITE, H2).settings("jdbc.queue=1").expectingLeaks().start()) {
      for (String url :
          List.of("jdbc:sqlite:file:kept?mode=memory&cache=shared", "jdbc:h2:mem:kept")) {
        jvm.call("open", DRIVER_MANAGER, url)
            .call("execute", "CREATE TABLE t (id INT PRIMARY KEY)");
        jvm.call("execute", "BEGIN").call("execute", "INSERT INTO t VALUES (1)");
        jvm.call("drop").call("open", DRIVER_MANAGER, url);
        // This needs the table, its lock, and that the first row was not committed.
        assertThat(jvm.call("execute", "INSERT INTO t VALUES (1)").text("execute")).isEqualTo("ok");
        jvm.call("end", "close");
      }
    }
  }

  @OnEachJdk
  void otherDriversAreGuardedAndWrappersCountOnce(Jdk jdk) throws Exception {
    try (Jvm jvm = OnePermit.fork(HSQLDB, DERBY, P6SPY, H2).on(jdk).start()) {
      OnePermit hsqldb = new OnePermit(jvm, HSQLDB_NAME + ";password=hunter2", HSQLDB_NAME);
      hsqldb.assertLastsUntil("close", "abort", "statement");
      OnePermit derby =
          new OnePermit(jvm, "jdbc:derby:memory:shop;create=true", "jdbc:derby:memory:shop");
      derbyKeepsItsPermitUntilItHasReallyClosed(derby);

      for (String wrapper : new String[] {"jdbc:p6spy:", "jdbc:relay:", "jdbc:p6spy:relay:"}) {
        new OnePermit(jvm, wrapper + "h2:mem:shop", "jdbc:h2:mem:shop").assertLastsUntil("close");
        new OnePermit(jvm, hsqldb.url().replace("jdbc:", wrapper), HSQLDB_NAME)
            .assertLastsUntil("close");
      }

      // A proxy's close cannot be followed, so it holds no permit once it is open.
      OnePermit hollow = new OnePermit(jvm, "jdbc:hollow:shop", "jdbc:hollow:shop");
      assertThat(hollow.open() + hollow.open()).isEqualTo("okok");

      // HSQLDB and Derby keep a dropped connection alive, so this takes another driver.
      OnePermit own = new OnePermit(jvm, "jdbc:own:shop", "jdbc:own:shop");
      own.assertLastsUntil("close");
      own.take();
      jvm.call("drop");
      own.awaitAndTake();
      Alert dropped = jvm.awaitAlert("HELD");
      assertThat(dropped.resource()).isEqualTo(own.name());
      assertThat(dropped.frames()).first().asString().startsWith("app.jdbc.Connections.connect(");
      assertThat(jvm.stderr()).doesNotContain("hunter2", "jdbc:p6spy", "jdbc:relay");
    }
  }

  @Test
  void aDisabledDriverIsNotPickedUpAsAnother() throws Exception {
    Fork fork = OnePermit.fork(H2, HSQLDB).settings("libraries.disabled=h2");
    try (Jvm jvm = fork.start()) {
      OnePermit h2 = new OnePermit(jvm, "jdbc:h2:mem:shop", "jdbc:h2:mem:shop");
      assertThat(h2.open() + h2.open()).isEqualTo("okok");
      new OnePermit(jvm, HSQLDB_NAME, HSQLDB_NAME).take();
    }
  }

  private static void derbyKeepsItsPermitUntilItHasReallyClosed(OnePermit derby) {
    Jvm jvm = derby.jvm();
    derby.assertLastsUntil("close", "statement");
    derby.take();
    assertThat(jvm.call("closeDuring", "CREATE TABLE t (id INT)").text("end")).contains("active");
    derby.assertTaken();
    jvm.call("rollBack").call("end", "abort");
    derby.awaitAndTake();
    jvm.call("end", "close");
  }
}
