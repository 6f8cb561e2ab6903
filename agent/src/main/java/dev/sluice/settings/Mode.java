package dev.sluice.settings;

/** How far Sluice may interfere with the application. */
public enum Mode {
  /** Limits calls and recovers leaks. */
  ENFORCE,
  /** Counts and alerts, but never delays, rejects, reclaims or collects. */
  OBSERVE,
  /** Does nothing. */
  OFF
}
