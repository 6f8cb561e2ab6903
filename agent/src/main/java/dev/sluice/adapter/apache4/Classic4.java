package dev.sluice.adapter.apache4;

import static dev.sluice.adapter.apache4.Pool4.BASIC;
import static dev.sluice.adapter.apache4.Pool4.CLASSIC;

import dev.sluice.adapter.apache.BlockingRequest;
import dev.sluice.adapter.apache.Lease;
import dev.sluice.adapter.apache.Managers;
import dev.sluice.adapter.apache.Responses;
import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Skip;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.util.concurrent.TimeUnit;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.Advice.AssignReturned.ToArguments.ToArgument;
import org.apache.http.HttpClientConnection;
import org.apache.http.HttpHost;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.conn.EofSensorInputStream;
import org.apache.http.conn.HttpClientConnectionManager;
import org.apache.http.conn.routing.HttpRoute;
import org.jspecify.annotations.Nullable;

/** HttpClient 4: its hooks, but for those in {@link Pool4}. */
@Library(id = "apache4", root = Classic4.ROOT)
final class Classic4 {
  static final String ROOT = "org.apache.http.";

  private static final String HOLDER = "impl.execchain.ConnectionHolder";
  private static final String ENTITY = "impl.execchain.ResponseEntityProxy";

  /** The root of this copy, which may be shaded. */
  private static final String ACTUAL_ROOT = HttpHost.class.getPackageName() + ".";

  private Classic4() {}

  @Hidden(type = ROOT + HOLDER, field = "manager")
  static native HttpClientConnectionManager managerOf(Object holder);

  @Hidden(type = ROOT + HOLDER, field = "managedConn")
  static native HttpClientConnection connectionOf(Object holder);

  @Hidden(type = ROOT + ENTITY)
  static native Class<?> entityClass();

  @Hidden(type = ROOT + ENTITY, field = "connHolder")
  static native @Nullable Object holderOf(Object entity);

  @Hidden(field = "eofWatcher")
  static native @Nullable Object watcherOf(EofSensorInputStream stream);

  /** Closes a leased connection at once, and frees its place in the pool. */
  static void discard(HttpClientConnectionManager manager, HttpClientConnection connection)
      throws IOException {
    try {
      connection.shutdown();
    } finally {
      manager.releaseConnection(connection, null, 0, TimeUnit.MILLISECONDS);
    }
  }

  @Hook(
      type = {"impl.execchain.MainClientExec", "impl.execchain.MinimalClientExec"},
      method = "execute")
  static final class NoteContext {
    @Advice.OnMethodEnter(inline = false)
    static void enter(@Advice.Argument(2) @Nullable HttpClientContext context) {
      Request4.CONTEXT.set(context);
    }

    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit() {
      Request4.CONTEXT.set(null);
    }
  }

  @Hook(
      type = {CLASSIC, BASIC},
      method = "requestConnection")
  static final class RequestLease {
    @Advice.OnMethodEnter(inline = false, skipOn = Skip.class)
    static @Nullable Request4 enter(
        @Advice.This Object manager,
        @Advice.Argument(0) @Nullable HttpRoute route,
        @Advice.Argument(1) @Nullable Object state) {
      return BlockingRequest.isBeingSent() || route == null
          ? null
          : new Request4(manager, route, state);
    }

    @Advice.OnMethodExit(inline = false)
    @Advice.AssignReturned.ToReturned
    static @Nullable Request4 exit(@Advice.Enter @Nullable Request4 standIn) {
      return standIn;
    }
  }

  @Hook(
      type = {CLASSIC, BASIC},
      method = "connect")
  static final class Connect {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.Argument(0) Object connection) {
      Managers.connected(connection);
    }
  }

  /** The application has taken the socket itself, as after a protocol upgrade. */
  @Hook(type = "impl.conn.CPoolProxy", method = "getSocket")
  static final class TakeSocket {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object connection) {
      Lease<?> lease = Managers.leaseOf(connection);
      if (lease != null) {
        lease.escape();
      }
    }
  }

  @Hook(type = "?impl.BHttpConnectionBase", method = "createInputStream")
  static final class MakeStream {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.Return Object stream) {
      Responses.streamMade(stream);
    }
  }

  @Hook(
      type = HOLDER,
      method = {"markReusable", "markNonReusable"})
  static final class Answered {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This Object holder) {
      HttpClientConnectionManager manager = managerOf(holder);
      HttpClientConnection connection = connectionOf(holder);
      Responses.answered(holder, connection, () -> discard(manager, connection), ACTUAL_ROOT);
    }
  }

  /** A holder that was collected in the middle of ending its lease would pass for a leak. */
  @Hook(
      type = HOLDER,
      method = {"releaseConnection", "abortConnection", "close"})
  @SuppressWarnings("ReachabilityFenceUsage") // Exit advice is the finally block of its method.
  static final class KeepHolder {
    @Advice.OnMethodExit(inline = false, onThrowable = Throwable.class)
    static void exit(@Advice.This Object holder) {
      Reference.reachabilityFence(holder);
    }
  }

  @Hook(type = "conn.EofSensorInputStream", method = "read([BII)I")
  static final class Read {
    @Advice.OnMethodExit(inline = false)
    static void exit(@Advice.This EofSensorInputStream stream) {
      Object watcher = watcherOf(stream);
      if (watcher != null && entityClass().isInstance(watcher)) {
        Responses.read(holderOf(watcher));
      }
    }
  }

  @Hook(type = ENTITY, method = "writeTo")
  static final class WriteTo {
    @Advice.OnMethodEnter(inline = false)
    @Advice.AssignReturned.ToArguments(@ToArgument(0))
    static @Nullable OutputStream enter(
        @Advice.This Object entity, @Advice.Argument(0) @Nullable OutputStream target) {
      return Responses.noteWrites(holderOf(entity), target);
    }
  }
}
