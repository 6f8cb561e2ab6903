package dev.sluice.gate;

/**
 * How long a waiter stays fresh before it steps back into the overdue lane.
 *
 * @param nanos a positive time, or {@link Long#MAX_VALUE} for a waiter that is never overdue
 * @param libraryQueues whether the library would itself have failed the call after that time. If
 *     not, silence alone is no sign of an outage: the holders may just be slow.
 */
public record Patience(long nanos, boolean libraryQueues) {
  public static final Patience ENDLESS = new Patience(Long.MAX_VALUE, true);

  /** For a library that never queues. */
  public static final Patience DEFAULT = new Patience(30_000_000_000L, false);

  /** Beyond this, multiples of a patience could overflow; it is over four years. */
  private static final long LONGEST_MILLIS = Long.MAX_VALUE / 64 / 1_000_000;

  /** A library's own timeout, where zero or less means that it waits for ever. */
  public static Patience ofMillis(long millis) {
    return millis <= 0 || millis > LONGEST_MILLIS
        ? ENDLESS
        : new Patience(millis * 1_000_000, true);
  }
}
