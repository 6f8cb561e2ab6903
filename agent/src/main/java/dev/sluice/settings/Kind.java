package dev.sluice.settings;

/** A kind of resource. */
public enum Kind {
  JDBC("jdbc"),
  HTTP("http");

  private final String label;

  Kind(String label) {
    this.label = label;
  }

  /** Returns the name used in keys and meter tags. */
  public String label() {
    return label;
  }

  String keyPrefix() {
    return Key.PREFIX + label + ".";
  }
}
