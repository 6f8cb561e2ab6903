package dev.sluice.guard;

/** Carries an exception that advice means the woven method to throw. */
public final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Throwable exception;

  /** The exception must be one that the woven method could throw itself. */
  public Refused(Throwable exception) {
    super(null, null, false, false);
    this.exception = exception;
  }

  public Throwable exception() {
    return exception;
  }
}
