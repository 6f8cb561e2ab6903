package dev.sluice.jdbc;

import dev.sluice.library.Member;
import dev.sluice.resource.Recovery;
import java.lang.ref.WeakReference;
import java.sql.SQLException;

/**
 * What becomes of a connection that the application has dropped.
 *
 * <p>An in-memory database ends with its last connection, and programs open one and drop it just to
 * keep the database. So Sluice never closes such a connection.
 */
final class Dropped {
  private static final Member.Method CLOSE = Member.method("close", 0);
  private static final Member.Field H2_SESSION = Member.field("session");
  private static final Member.Field SQLITE_DATABASE = Member.field("db");
  private static final Member.Field SQLITE_URL = Member.field("url");
  private static final Member.Method SQLITE_EXECUTE = Member.method("_exec", 1);

  private Dropped() {}

  static Recovery recovery(Driver driver, Object connection, String database) {
    return switch (driver) {
      // H2 closes a dropped connection itself, once the next one has opened the database.
      case H2 -> database.contains("mem:") ? Recovery.NONE : h2(H2_SESSION.get(connection));
      case SQLITE -> sqlite(SQLITE_DATABASE.get(connection));
      // A collected connection's socket is closed, which rolls back.
      case POSTGRESQL, MARIADB, MYSQL -> Recovery.NONE;
      // Neither driver cleans up after a dropped connection, so its session may live on.
      case SQLSERVER, ORACLE -> Recovery.UNPROVEN;
    };
  }

  /** H2 itself holds the session, so a weak reference lets an undeployed copy of H2 go. */
  private static Recovery h2(Object session) {
    WeakReference<Object> weak = new WeakReference<>(session);
    return destructive(
        () -> {
          Object open = weak.get();
          if (open != null) {
            CLOSE.call(open);
          }
        });
  }

  /** A dropped connection stays open, with its locks. */
  private static Recovery sqlite(Object database) {
    String url = (String) SQLITE_URL.get(database);
    boolean sharedMemory =
        url.contains("vfs=memdb")
            || (url.contains("file:") && (url.contains(":memory:") || url.contains("mode=memory")));
    return destructive(sharedMemory ? () -> rollBack(database) : () -> CLOSE.call(database));
  }

  private static void rollBack(Object database) throws Exception {
    try {
      SQLITE_EXECUTE.call(database, "rollback");
    } catch (SQLException noTransaction) {
      // Then it holds no lock.
    }
  }

  private static Recovery destructive(Recovery action) {
    return new Recovery() {
      @Override
      public void reclaim() throws Exception {
        action.reclaim();
      }

      @Override
      public boolean isDestructive() {
        return true;
      }
    };
  }
}
