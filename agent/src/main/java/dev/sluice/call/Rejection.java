package dev.sluice.call;

import dev.sluice.gate.Refusal;

/** A call was refused. Its adapter puts the message in the exception type that its library uses. */
public final class Rejection extends Exception {
  private static final long serialVersionUID = 1;

  private final Refusal reason;
  private final String text;

  Rejection(Refusal reason, String text) {
    super(text, null, false, false);
    this.reason = reason;
    this.text = text;
  }

  public Refusal reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return text;
  }
}
