package dev.sluice.settings;

/** Says what is wrong with a value, without repeating it. */
final class BadValue extends Exception {
  private static final long serialVersionUID = 1L;

  final String reason;

  BadValue(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }
}
