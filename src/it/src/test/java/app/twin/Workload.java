package app.twin;

import java.io.Serializable;

/**
 * What one run does. Every task takes a connection or a response from {@code outer}, holds it, may
 * make a second call meanwhile, and then commits or reads to the end.
 *
 * @param inner where the second call goes; {@code outer} again unless nesting is {@code OTHER}
 */
public record Workload(
    int jdk,
    Load load,
    Threads threads,
    Target outer,
    Hold hold,
    Passing passing,
    Nesting nesting,
    Target inner,
    Surroundings surroundings)
    implements Serializable {

  /** How the work is meant to go. All but the first make calls time out. */
  public enum Load {
    FITS,
    /** Calls keep completing, but far too few of them. */
    CROWDED,
    /** Nothing completes for much longer than the timeout. */
    STALLED,
    /** Every connection is held by a task that needs a second. */
    DEADLOCKED
  }

  /** Where the time of a hold goes. */
  public enum Pace {
    IN_PROGRAM,
    /** One slow statement, or slow headers. */
    AT_SERVER,
    /** A series of statements, or a body that trickles in. */
    STREAMED
  }

  /** Who uses what a task has opened. */
  public enum Passing {
    /** The method that opened it. */
    KEPT,
    /** The caller of that method. */
    RETURNED,
    /** The caller of a method that returns nothing, and leaves it in a field. */
    STORED,
    /** Another thread, which the task joins. */
    LENT,
    /** Another thread, while the task goes on to its second call and ends. */
    GIVEN
  }

  public enum Nesting {
    NONE,
    SAME,
    OTHER
  }

  /** Where each task has a thread or needs none, {@code workers} equals {@code tasks}. */
  public record Threads(Threading model, int workers, int tasks) implements Serializable {}

  /** A pool or client. One without a size ignores it. */
  public record Target(Library library, int size, int timeoutMillis) implements Serializable {}

  /**
   * A hold lasts {@code millis}, and at least to the end of the slow spell with which the run
   * starts. So a run's length does not depend on which task is served first.
   */
  public record Hold(Pace pace, int millis, int spellMillis, int bodyBytes)
      implements Serializable {}

  /**
   * What else goes on in the process.
   *
   * @param hungCalls calls of the same client to an origin that never answers
   * @param spareDescriptors what the program's own files leave free; 0 if it opens none
   * @param collects whether garbage is collected while tasks hold, as a false leak needs
   */
  public record Surroundings(int hungCalls, int spareDescriptors, boolean collects)
      implements Serializable {}
}
