package dev.sluice.adapter.apache;

import dev.sluice.guard.GuardedCall;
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
public final class Responses {
  /** The stream of the response that this thread has just received. */
  private static final ThreadLocal<@Nullable WeakReference<@Nullable Object>> RECEIVED =
      new ThreadLocal<>();

  private static final IdentityTable<Lease<?>> BY_HOLDER = new IdentityTable<>();

  private Responses() {}

  /** A connection has made the stream for a body. Empty bodies share one, which never dies. */
  public static void streamMade(Object stream) {
    boolean shared = stream.getClass().getName().endsWith(".EmptyInputStream");
    RECEIVED.set(new WeakReference<>(shared ? null : stream));
  }

  /** Response headers have arrived on the holder's connection. */
  public static void answered(
      Object holder, @Nullable Object connection, GuardedCall.Reclaim reclaim, String root) {
    WeakReference<@Nullable Object> received = RECEIVED.get();
    RECEIVED.set(null);
    Lease<?> lease = Managers.leaseOf(connection);
    if (lease == null) {
      return;
    }
    lease.progressed();
    BY_HOLDER.put(holder, lease);
    if (received != null) {
      lease.watch(holder, reclaim, root);
      Object stream = received.get();
      if (stream != null) {
        lease.call.tether(stream);
      }
    }
  }

  /** The current thread has read part of the body of the holder's response. */
  public static void read(@Nullable Object holder) {
    Lease<?> lease = holder == null ? null : BY_HOLDER.get(holder);
    if (lease != null && lease.call.isActive()) {
      lease.call.adopt();
      lease.progressed();
    }
  }

  /** Wraps the target of {@code writeTo}, which reads the body without the entity's stream. */
  public static @Nullable OutputStream noteWrites(
      @Nullable Object holder, @Nullable OutputStream target) {
    if (holder == null || target == null) {
      return null;
    }
    return new FilterOutputStream(target) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        read(holder);
        out.write(bytes, offset, length);
      }
    };
  }
}
