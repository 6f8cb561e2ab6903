package dev.sluice.settings;

import dev.sluice.support.Text;

/** A value that passed its check, as it was written, and where it was set. */
record Value(Key key, Object parsed, String text, String source) {
  /** The text, unless it could be a secret. */
  String shown() {
    return key.isSecret() ? "(hidden)" : Text.oneLine(text);
  }

  @Override
  public String toString() {
    return shown();
  }
}
