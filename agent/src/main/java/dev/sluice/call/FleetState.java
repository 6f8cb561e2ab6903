package dev.sluice.call;

/** How this process stands with the server that fleet limits are shared through. */
public enum FleetState {
  /** There is no {@code sluice.fleet.url}. */
  OFF,
  /** The first answer has yet to come. */
  JOINING,
  CONNECTED,
  /**
   * The last attempt failed, and every resource keeps the share it had or, with none, its own
   * limit.
   */
  UNREACHABLE
}
