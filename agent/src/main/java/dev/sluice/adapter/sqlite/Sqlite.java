package dev.sluice.adapter.sqlite;

import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Cleanup;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import java.sql.SQLException;
import java.util.Properties;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import org.sqlite.core.DB;

/** SQLite's driver and data source, which open connections in the same method. */
@Library(id = "sqlite", root = "org.")
final class Sqlite {
  private static final String CONNECTION = "sqlite.SQLiteConnection";
  private static final DriverGuard GUARD = new DriverGuard(Scope.of(Sqlite.class), new Traits());

  private Sqlite() {}

  static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "sqlite";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      return result instanceof SQLiteConnection ? result : null;
    }

    /** A dropped connection stays open, with its locks. */
    @Override
    public Cleanup cleanup(Object connection, String database) {
      DB session = ((SQLiteConnection) connection).getDatabase();
      String url = session.getUrl();
      boolean sharedMemory =
          url.contains("vfs=memdb")
              || (url.contains("file:")
                  && (url.contains(":memory:") || url.contains("mode=memory")));
      return Cleanup.closing(sharedMemory ? () -> rollBack(session) : session::close);
    }

    private static void rollBack(DB session) {
      try {
        session._exec("rollback");
      } catch (SQLException noTransaction) {
        // Then it holds no lock.
      }
    }
  }

  @Hook(type = "sqlite.JDBC", method = "createConnection")
  static final class Open {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(
        @Advice.Argument(0) String url, @Advice.Argument(1) @Nullable Properties given) {
      return GUARD.connect(url, given, null);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Connect connect,
        @Advice.Return @Nullable Object result,
        @Advice.Thrown @Nullable Throwable thrown) {
      Connect.end(connect, result, thrown);
    }
  }

  /** Its abort() does nothing, and so frees no permit. */
  @Hook(type = CONNECTION, method = "close()V")
  static final class Close {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Object enter(@Advice.This Object connection) {
      return GUARD.closing(connection);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.This Object connection, @Advice.Enter @Nullable Object token) {
      GUARD.closed(connection, token);
    }
  }

  @Hook(type = CONNECTION, method = "isClosed()Z")
  static final class IsClosed {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object connection, @Advice.Return boolean closed) {
      GUARD.askedIfClosed(connection, closed);
    }
  }
}
