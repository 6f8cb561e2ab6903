package dev.sluice.library;

/** Carries an exception that a hook means the woven method to throw. */
public final class Raise extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Throwable exception;

  /** The exception must be one that the woven method could throw itself. */
  public Raise(Throwable exception) {
    super(null, null, false, false);
    this.exception = exception;
  }

  /** Throws the carried exception, checked or not. The return type only lets callers say throw. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  <T extends Throwable> RuntimeException unwrap() throws T {
    throw (T) exception;
  }
}
