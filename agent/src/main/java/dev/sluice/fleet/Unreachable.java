package dev.sluice.fleet;

/** An exchange failed. It carries no cause, whose message could hold the server's address. */
final class Unreachable extends Exception {
  static final String TOO_SLOW = "it did not answer in time";

  private static final long serialVersionUID = 1;

  /** In Sluice's own words. */
  final String reason;

  /** Whether the server answered and said no, so that asking again at once is of no use. */
  final boolean refused;

  Unreachable(String reason, boolean refused) {
    super(reason, null, false, false);
    this.reason = reason;
    this.refused = refused;
  }
}
