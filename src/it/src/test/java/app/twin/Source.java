package app.twin;

/** A database or an origin, behind its pool or client. */
interface Source extends AutoCloseable {
  /** An open transaction or response. */
  interface Held extends AutoCloseable {
    /** Spends the time of the hold, unless the server does that while it answers. */
    void dwell() throws Exception;

    /** Commits, or reads the body to its end. */
    void finish() throws Exception;
  }

  /** Is given something as soon as it is open. */
  interface Receiver<T> {
    void take(T open) throws Exception;

    default T takeAndReturn(T open) throws Exception {
      take(open);
      return open;
    }
  }

  /**
   * The receiver is called from the very method that called the library. So a task can do its work
   * inside that method, or after it has returned.
   */
  Held open(Stay stay, Receiver<Held> receiver) throws Exception;
}
