package dev.sluice.http.apache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.library.Member;

/** What versions 4 and 5 spell differently, whether classic or asynchronous. */
enum Generation {
  FOUR {
    @Override
    boolean isOpen(Object connection) {
      return (Boolean) IS_OPEN.get(connection);
    }

    @Override
    void discard(Object manager, Object connection) throws Exception {
      try {
        SHUTDOWN.call(connection);
      } finally {
        RELEASE_CONNECTION.call(manager, connection, null, 0L, MILLISECONDS);
      }
    }

    @Override
    void closeIdle(Object manager) {
      CLOSE_IDLE_CONNECTIONS.run(manager, 0L, MILLISECONDS);
    }

    @Override
    void closeEntry(Object entry) {
      CLOSE_ENTRY.run(entry);
    }
  },

  FIVE {
    @Override
    boolean isOpen(Object endpoint) {
      try {
        return Boolean.TRUE.equals(IS_CONNECTED.call(endpoint));
      } catch (Exception detached) {
        return false;
      }
    }

    @Override
    void discard(Object manager, Object endpoint) throws Exception {
      try {
        CLOSE.call(endpoint, IMMEDIATE.get(CLOSE.parameterType(endpoint, 0)));
      } finally {
        RELEASE.call(manager, endpoint, null, NO_TIME.get(RELEASE.parameterType(manager, 2)));
      }
    }

    @Override
    void closeIdle(Object manager) {
      CLOSE_IDLE.run(manager, NO_TIME.get(CLOSE_IDLE.parameterType(manager, 0)));
    }

    @Override
    void closeEntry(Object entry) {
      DISCARD.run(entry, GRACEFUL.get(DISCARD.parameterType(entry, 0)));
    }
  };

  private static final Member.Method IS_OPEN = Member.method("isOpen", 0);
  private static final Member.Method SHUTDOWN = Member.method("shutdown", 0);
  private static final Member.Method RELEASE_CONNECTION = Member.method("releaseConnection", 4);
  private static final Member.Method CLOSE_IDLE_CONNECTIONS =
      Member.method("closeIdleConnections", 2);
  private static final Member.Method IS_CONNECTED = Member.method("isConnected", 0);
  private static final Member.Method CLOSE = Member.overload("close", "CloseMode");
  private static final Member.Method RELEASE = Member.method("release", 3);
  private static final Member.Method CLOSE_IDLE = Member.method("closeIdle", 1);
  private static final Member.Method CLOSE_ENTRY = Member.method("close", 0);
  private static final Member.Method DISCARD = Member.method("discardConnection", 1);
  private static final Member.Field GRACEFUL = Member.field("GRACEFUL");
  private static final Member.Field IMMEDIATE = Member.field("IMMEDIATE");
  private static final Member.Field NO_TIME = Member.field("ZERO_MILLISECONDS");

  abstract boolean isOpen(Object connection);

  /** Closes a leased connection at once, and frees its place in the pool. */
  abstract void discard(Object manager, Object connection) throws Exception;

  abstract void closeIdle(Object manager);

  /** Closes an idle entry of a pool, from the pool's own listing of them. */
  abstract void closeEntry(Object entry);
}
