package dev.sluice.boot;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Console;
import dev.sluice.settings.FileWatch;
import dev.sluice.settings.Settings;
import dev.sluice.support.AgentThread;
import dev.sluice.support.Faults;
import java.util.Objects;

/** Puts changes to the settings file into force. */
final class Reloader implements Runnable {
  private static final long POLL_MILLIS = 500;

  private final Settings atStart;
  private final Engine.Starter starter;

  private Reloader(Settings atStart, Engine.Starter starter) {
    this.atStart = atStart;
    this.starter = starter;
  }

  static void start(Settings settings, Engine.Starter starter) {
    AgentThread.create("reload", new Reloader(settings, starter)).start();
  }

  @Override
  public void run() {
    pause(); // Before anything is loaded, which would compete with the application's start.
    FileWatch watch = new FileWatch(atStart);
    while (true) {
      Faults.contain(() -> poll(watch));
      pause();
    }
  }

  private void poll(FileWatch watch) {
    FileWatch.Outcome outcome = watch.poll();
    if (outcome instanceof FileWatch.Accepted accepted) {
      starter.engine().resources().apply(accepted.settings());
      describe(accepted);
    } else if (outcome instanceof FileWatch.Refused refused) {
      starter
          .engine()
          .resources()
          .alerts()
          .announce(
              Alert.Kind.SETTINGS,
              Objects.requireNonNull(atStart.configFile()),
              "was not reloaded, so the earlier settings stay in force.",
              refused.errors());
    }
  }

  private static void describe(FileWatch.Accepted accepted) {
    Agent.warnings(accepted.settings()).forEach(Console::say);
    if (!accepted.needRestart().isEmpty()) {
      Console.say(
          "warning: a change to " + String.join(", ", accepted.needRestart()) + " needs a restart");
    }
    Console.say(
        "settings reloaded: "
            + (accepted.changes().isEmpty()
                ? "nothing in force has changed"
                : String.join(", ", accepted.changes())));
  }

  private static void pause() {
    try {
      Thread.sleep(POLL_MILLIS);
    } catch (InterruptedException stray) {
      // Some containers interrupt every thread they find; the file still needs watching.
    }
  }
}
