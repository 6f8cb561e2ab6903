package dev.sluice.report.alerts;

import java.util.function.Consumer;

/** Tells the operator when a destination stops working and when it works again, once each. */
final class Trouble {
  private final String key;
  private final Consumer<String> console;
  private boolean failing;

  Trouble(String key, Consumer<String> console) {
    this.key = key;
    this.console = console;
  }

  void failed(String cause) {
    if (!failing) {
      console.accept("warning: " + key + ": " + cause + "; its alerts are dropped until it works");
    }
    failing = true;
  }

  void worked() {
    if (failing) {
      console.accept(key + " works again");
    }
    failing = false;
  }
}
