package dev.sluice.it.jdbc;

import static app.jdbc.Connections.DRIVER_MANAGER;
import static org.assertj.core.api.Assertions.assertThat;

import app.jdbc.Connections;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jvm;

/** A database with one permit and no queue, so that a connect shows whether the permit is out. */
record OnePermit(Jvm jvm, String route, String url, String name) {
  OnePermit(Jvm jvm, String url, String name) {
    this(jvm, DRIVER_MANAGER, url, name);
  }

  static Fork fork(String... libraries) {
    return Fork.of(Connections.class).libraries(libraries).settings("jdbc.limit=1", "jdbc.queue=0");
  }

  OnePermit through(String dataSource) {
    return new OnePermit(jvm, dataSource, url, name);
  }

  /** "ok", or the exception. */
  String open() {
    return jvm.call("open", route, url).text("open");
  }

  void take() {
    assertThat(open()).as(url).isEqualTo("ok");
    assertTaken();
  }

  void assertTaken() {
    assertThat(open())
        .as(url)
        .startsWith("java.sql.SQLTransientConnectionException: Sluice: " + name + " refused");
  }

  /** For a permit that returns on another thread. Leaves it taken again. */
  void awaitAndTake() {
    jvm.await("the permit of " + name, () -> open().equals("ok"));
  }

  /** Each of these ways to end a connection must return its permit at once. */
  void assertLastsUntil(String... endings) {
    for (String ending : endings) {
      take();
      assertThat(jvm.call("end", ending).text("end")).isEqualTo("ok");
    }
    take();
    jvm.call("end", "close");
  }
}
