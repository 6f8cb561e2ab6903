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

  /** Takes over something that is open, and must see to its closing. */
  interface Receiver<T> {
    void take(T open) throws Exception;
  }

  /** Calls the receiver from the very method that called the library. */
  void open(Stay stay, Receiver<Held> receiver) throws Exception;
}
