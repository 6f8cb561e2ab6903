package dev.sluice.report.status;

import org.jspecify.annotations.Nullable;

/** What became of a library in this process. */
public record LibraryStatus(String name, State state, @Nullable String reason) {
  /** In the order in which they are listed. */
  public enum State {
    GUARDED,
    /** It is loaded, but this version does not fit its adapter. */
    SKIPPED,
    /** It is loaded, and there is no adapter for it. */
    UNSUPPORTED,
    DISABLED,
    /** There is an adapter, and the application has not loaded the library. */
    ABSENT
  }
}
