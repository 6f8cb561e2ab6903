package dev.sluice.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import app.redeploy.Server;
import app.support.Program;
import dev.sluice.it.harness.Alert;
import dev.sluice.it.harness.Database;
import dev.sluice.it.harness.Fork;
import dev.sluice.it.harness.Jdk;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Libraries;
import dev.sluice.it.harness.OnEachJdk;
import dev.sluice.it.harness.Origin;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

class RedeployIT {
  /** The application is the first to use each library, so it starts all of the agent's threads. */
  @OnEachJdk
  void anUndeployedApplicationsLoaderIsCollected(Jdk jdk) throws Exception {
    List<Path> application = new ArrayList<>(Libraries.jars(Libraries.HIKARI, Libraries.H2));
    application.add(Fork.PROGRAMS);
    Fork fork =
        Fork.of(Server.class)
            .on(jdk)
            .options("-XX:SoftRefLRUPolicyMSPerMB=0")
            .settings("http.limit=1", "http.leak.warn-after=1ms")
            .expectingLeaks();
    try (Database database = Database.h2();
        Origin origin = Origin.http();
        Jvm jvm = fork.start()) {
      jvm.send("deployAndUndeploy", Fork.join(application), database.url(), origin.url());
      assertThat(jvm.text("refused")).contains("Sluice:");
      jvm.awaitAlert("HELD");
      jvm.send("go on");
      jvm.awaitLine(Program.DONE + "deployAndUndeploy");

      assertThat(jvm.call("awaitCollection").number("collected")).isOne();
      jvm.await(
          "a leak of each kind",
          () -> jvm.alerts("LEAK").stream().map(Alert::resource).distinct().count() == 3);
    }
  }
}
