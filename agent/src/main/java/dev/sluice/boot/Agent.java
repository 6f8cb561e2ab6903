package dev.sluice.boot;

import dev.sluice.alert.Console;
import dev.sluice.bridge.Rehearsal;
import dev.sluice.library.Library;
import dev.sluice.library.Member;
import dev.sluice.settings.Mode;
import dev.sluice.settings.Settings;
import dev.sluice.support.AgentThread;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Reads the settings and installs the transformer. Every application pays for this at start-up, so
 * all else waits until a library turns up, and nothing here uses a lambda.
 */
public final class Agent {
  private static final int BAD_SETTINGS = 2;

  private Agent() {}

  /** Called by {@code Premain}, through the private loader. */
  public static void start(String arguments, Instrumentation instrumentation) {
    Settings settings = Settings.read(arguments, System.getProperties(), System.getenv());
    if (settings.mode() == Mode.OFF) {
      Console.say(version() + " is off");
      return;
    }
    if (settings.mode() == Mode.ENFORCE && !settings.errors().isEmpty()) {
      Console.say("cannot start: " + String.join("; ", settings.errors()));
      System.exit(BAD_SETTINGS);
    }
    for (String error : settings.errors()) {
      Console.say("warning: " + error);
    }
    for (String warning : settings.warnings()) {
      Console.say("warning: " + warning);
    }
    AgentThread.create("warm-up", new Rehearsal()).start();
    Member.openModulesWith(instrumentation);
    new Transformer(enabledLibraries(settings), new Engine.Starter(settings))
        .install(instrumentation);
    Console.say(
        version()
            + " is watching JDBC and HTTP calls in "
            + settings.mode().name().toLowerCase(Locale.ROOT)
            + " mode");
  }

  private static List<Library> enabledLibraries(Settings settings) {
    List<Library> enabled = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (Library library : Libraries.all()) {
      names.add(library.id());
      if (!settings.disabledLibraries().contains(library.id())) {
        enabled.add(library);
      }
    }
    for (String name : settings.disabledLibraries()) {
      if (!names.contains(name)) {
        Console.say(
            "warning: sluice.libraries.disabled names "
                + name
                + ", which is none of "
                + String.join(", ", names));
      }
    }
    return enabled;
  }

  private static String version() {
    return "Sluice " + Agent.class.getPackage().getImplementationVersion();
  }
}
