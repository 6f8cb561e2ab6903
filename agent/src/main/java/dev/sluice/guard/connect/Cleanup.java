package dev.sluice.guard.connect;

import dev.sluice.call.Recovery;
import java.lang.ref.WeakReference;

/**
 * What becomes of a connection that the application has dropped.
 *
 * <p>An in-memory database ends with its last connection, and programs open one and drop it just to
 * keep the database. So no cleanup may close such a connection.
 */
public final class Cleanup {
  /** Nothing needs doing: a collected connection's socket is closed, say, which rolls back. */
  public static final Cleanup NOT_NEEDED = new Cleanup(Recovery.NONE);

  /** It may have been closed unseen, or its session may live on. Its collection proves no leak. */
  public static final Cleanup UNKNOWN = new Cleanup(Recovery.UNPROVEN);

  final Recovery recovery;

  private Cleanup(Recovery recovery) {
    this.recovery = recovery;
  }

  /** Closes a session once a call needs its permit. The session must not lead to the connection. */
  public static Cleanup closing(AutoCloseable session) {
    return new Cleanup(
        new Recovery() {
          @Override
          public void reclaim() throws Exception {
            session.close();
          }

          @Override
          public boolean isDestructive() {
            return true;
          }
        });
  }

  /** As {@link #closing}, for a session that its driver holds. Lets an undeployed driver go. */
  public static Cleanup closingWeakly(AutoCloseable session) {
    WeakReference<AutoCloseable> weak = new WeakReference<>(session);
    return closing(
        () -> {
          AutoCloseable open = weak.get();
          if (open != null) {
            open.close();
          }
        });
  }
}
