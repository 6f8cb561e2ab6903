package dev.sluice.monitor;

/** The ways in which a JVM can be made to collect. */
interface Garbage {
  /** What a JVM offers. */
  enum Means {
    /** It ignores requests. */
    NONE,

    /** Only a full collection, which stops the application for all of its length. */
    FULL,

    /** That, or a concurrent cycle. */
    EITHER,

    /** Even an ordinary request runs concurrently. */
    CONCURRENT
  }

  Means means();

  /** Makes an ordinary request, and returns when the collection is over. */
  void collect();

  /**
   * Starts a concurrent cycle, where the means are {@link Means#EITHER}.
   *
   * @param expectedNanos how long to allow for it, as nothing announces its end
   */
  void collectConcurrently(long expectedNanos);
}
