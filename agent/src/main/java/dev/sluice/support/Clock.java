package dev.sluice.support;

/** Nanoseconds that never go back and never go negative, so that times compare as plain numbers. */
public interface Clock {
  long MILLISECOND = 1_000_000;
  long SECOND = 1000 * MILLISECOND;

  /** Counts from when the agent first needed it. */
  Clock SYSTEM =
      new Clock() {
        private final long origin = System.nanoTime();

        @Override
        public long now() {
          return System.nanoTime() - origin;
        }
      };

  long now();

  /** A later time, or {@link Long#MAX_VALUE} where that would overflow. */
  static long after(long time, long nanos) {
    return nanos > Long.MAX_VALUE - time ? Long.MAX_VALUE : time + nanos;
  }

  /** A duration for people to read. */
  static String describe(long nanos) {
    long millis = nanos / MILLISECOND;
    return millis < 1000 ? millis + " ms" : millis / 1000 + "." + millis % 1000 / 100 + " s";
  }
}
