package dev.sluice.http.apache;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.support.IdentityTable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * A classic client's responses: their progress, and the proof that one has leaked.
 *
 * <p>What is watched is the client's holder of the lease. The response, its entity and its stream
 * all point at that, and so does the request, through which {@code releaseConnection} and {@code
 * abort} can end a call whose response was dropped. A leak is recovered without the holder.
 *
 * <p>Interceptors and request executors see a response before the client has wrapped its entity,
 * and may keep the connection's own stream, which does not point at the holder. So that stream must
 * be unreachable too.
 */
final class Responses {
  private static final Member.Field MANAGER = Member.field("manager");
  private static final Member.Field WATCHER = Member.field("eofWatcher");

  /** The stream of the response that this thread has just received. */
  private static final ThreadLocal<@Nullable WeakReference<Object>> RECEIVED = new ThreadLocal<>();

  private final Managers managers;
  private final String holderClass;
  private final Member.Field entitysHolder;
  private final IdentityTable<Lease> byHolder = new IdentityTable<>();

  /** The holder's class is relative to the library's root. */
  Responses(Managers managers, String holderClass, String entitysHolder) {
    this.managers = managers;
    this.holderClass = holderClass;
    this.entitysHolder = Member.field(entitysHolder);
  }

  /** A connection has made the stream for a body. Empty bodies share one, which never dies. */
  static void streamMade(Object connection, @Nullable Object stream) {
    boolean shared = stream != null && stream.getClass().getName().endsWith(".EmptyInputStream");
    RECEIVED.set(new WeakReference<>(shared ? null : stream));
  }

  /** Response headers have arrived on the holder's connection. */
  void answered(Object holder, @Nullable Object connection) {
    WeakReference<Object> received = RECEIVED.get();
    RECEIVED.set(null);
    Lease lease = managers.leaseOf(connection);
    if (connection == null || lease == null) {
      return;
    }
    lease.progressed();
    byHolder.put(holder, lease);
    if (received == null || lease.hasEscaped()) {
      return;
    }
    if (lease.ticket().proof() == null) {
      Object manager = MANAGER.get(holder);
      Generation generation = managers.generation();
      String name = holder.getClass().getName();
      String root = name.substring(0, name.length() - holderClass.length());
      lease.ticket().watch(holder, () -> generation.discard(manager, connection), root);
    }
    Object stream = received.get();
    if (stream != null) {
      lease.ticket().tether(stream);
    }
  }

  void streamRead(Object stream, @Nullable Object count) {
    Object watcher = WATCHER.find(stream);
    Lease lease =
        watcher != null && watcher.getClass().getName().endsWith(".ResponseEntityProxy")
            ? leaseOf(watcher)
            : null;
    if (lease != null) {
      read(lease);
    }
  }

  /** {@code writeTo} reads the body without the entity's stream. */
  Hook.@Nullable Exit writeTo(Object entity, @Nullable Object[] arguments) {
    Lease lease = leaseOf(entity);
    if (lease != null && arguments[0] instanceof OutputStream target) {
      arguments[0] =
          new FilterOutputStream(target) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              read(lease);
              out.write(bytes, offset, length);
            }
          };
    }
    return null;
  }

  private @Nullable Lease leaseOf(Object entity) {
    Object holder = entitysHolder.find(entity);
    return holder == null ? null : byHolder.get(holder);
  }

  private static void read(Lease lease) {
    if (lease.ticket().isOpen()) {
      lease.ticket().adopt();
      lease.progressed();
    }
  }
}
