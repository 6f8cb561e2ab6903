package dev.sluice.adapter.postgresql;

import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.guard.connect.Cleanup;
import dev.sluice.guard.connect.Connect;
import dev.sluice.guard.connect.DriverGuard;
import dev.sluice.guard.connect.DriverTraits;
import java.sql.Driver;
import java.util.Properties;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgConnection;

/** PostgreSQL's driver, through which its data sources connect too. */
@Library(id = "postgresql", root = "org.")
public final class Postgresql {
  private static final String CONNECTION = "postgresql.jdbc.PgConnection";
  private static final DriverGuard GUARD =
      new DriverGuard(Scope.of(Postgresql.class), new Traits());

  private Postgresql() {}

  public static final class Traits implements DriverTraits {
    @Override
    public String scheme() {
      return "postgresql";
    }

    @Override
    public @Nullable Object connectionIn(Object result) {
      return result instanceof PgConnection ? result : null;
    }

    @Override
    public Cleanup cleanup(Object connection, String database) {
      return Cleanup.NOT_NEEDED;
    }

    @Override
    public boolean prefersUrl() {
      return true;
    }
  }

  @Hook(type = "postgresql.Driver", method = DriverGuard.CONNECT)
  static final class Open {
    @Advice.OnMethodEnter(inline = false)
    static @Nullable Connect enter(
        @Advice.This Driver driver,
        @Advice.Argument(0) String url,
        @Advice.Argument(1) @Nullable Properties given) {
      return GUARD.connect(driver, url, given);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    @Advice.AssignReturned.ToReturned(index = 0)
    @Advice.AssignReturned.ToThrown(index = 1)
    static @Nullable Object @Nullable [] exit(
        @Advice.Enter @Nullable Connect connect,
        @Advice.Return @Nullable Object result,
        @Advice.Thrown @Nullable Throwable thrown) {
      return Connect.end(connect, result, thrown);
    }
  }

  @Hook(
      type = CONNECTION,
      method = {"close()V", "abort"})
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
