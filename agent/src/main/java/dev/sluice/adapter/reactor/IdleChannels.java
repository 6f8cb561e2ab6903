package dev.sluice.adapter.reactor;

import dev.sluice.guard.Hidden;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Racy;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.internal.shaded.reactor.pool.InstrumentedPool;
import reactor.netty.internal.shaded.reactor.pool.SimpleDequePool;

/**
 * Counts and closes the idle connections of every pool, which by default keeps them for ever. It
 * works as the pools' own background eviction does: as the one thread that may hand out connections
 * just then.
 */
final class IdleChannels {
  private static final String SHADED = "reactor.netty.internal.shaded.reactor.pool.";
  private static final String HTTP2_POOL = ReactorNetty.CLIENT + "Http2Pool";
  private static final String SLOT = HTTP2_POOL + "$Slot";

  /** Pools, not providers: an open channel keeps its pool alive after the provider is dropped. */
  private static final IdentityTable<WeakReference<Object>> POOLS = new IdentityTable<>();

  private IdleChannels() {}

  @Hidden(type = SHADED + "SimpleDequePool", field = "WIP")
  private static native AtomicIntegerFieldUpdater<Object> http1Work();

  @Hidden(method = "drainLoop")
  private static native void drainHttp1(SimpleDequePool<?> pool);

  @Hidden(field = "idleResources")
  private static native @Nullable Collection<?> idleOf(SimpleDequePool<?> pool);

  @Hidden(method = "decrementIdle")
  private static native void countOut(SimpleDequePool<?> pool);

  @Hidden(method = "destroyPoolable")
  private static native Mono<Void> destroy(SimpleDequePool<?> pool, Object entry);

  @Hidden(type = SHADED + "AbstractPool$AbstractPooledRef", method = "markDestroy")
  private static native boolean markDestroyed(Object entry);

  @Hidden(type = HTTP2_POOL)
  private static native Class<?> http2Pool();

  @Hidden(type = HTTP2_POOL, field = "WIP")
  private static native AtomicIntegerFieldUpdater<Object> http2Work();

  @Hidden(type = HTTP2_POOL, field = "IDLE_SIZE")
  private static native AtomicIntegerFieldUpdater<Object> slotCount();

  @Hidden(type = HTTP2_POOL, method = "drainLoop")
  private static native void drainHttp2(Object pool);

  @Hidden(type = HTTP2_POOL, field = "connections")
  private static native @Nullable Collection<?> slotsOf(Object pool);

  @Hidden(type = SLOT, field = "concurrency")
  private static native int streams(Object slot);

  @Hidden(type = SLOT, field = "maxConcurrentStreams")
  private static native long maxStreams(Object slot);

  @Hidden(type = SLOT, field = "connection")
  private static native Connection connectionOf(Object slot);

  @Hidden(type = SLOT, method = "invalidate")
  private static native void invalidate(Object slot);

  static void add(InstrumentedPool<?> pool) {
    POOLS.put(pool, new WeakReference<>(pool));
  }

  /**
   * Counts the calls that need no new socket. An HTTP/2 pool that may still grow opens a connection
   * whenever another call is just being given a stream, so then each has room for only one.
   */
  static int spare(InstrumentedPool<?> pool) {
    if (!http2Pool().isInstance(pool)) {
      return pool.metrics().idleSize();
    }
    boolean mayGrow = pool.config().allocationStrategy().estimatePermitCount() > 0;
    long spare = 0;
    for (Object slot : slots(pool)) {
      int free = Math.max(0, streamLimit(slot) - streams(slot));
      spare += mayGrow ? Math.min(1, free) : free;
    }
    return (int) Math.min(spare, Integer.MAX_VALUE);
  }

  static int callsPerSocket(InstrumentedPool<?> pool) {
    return http2Pool().isInstance(pool)
        ? slots(pool).stream().mapToInt(IdleChannels::streamLimit).max().orElse(1)
        : 1;
  }

  /** The predicate is asked once for each idle connection, with its pool. */
  static void close(Predicate<Object> mayClose) {
    for (WeakReference<Object> known : POOLS.values()) {
      Object pool = known.get();
      if (pool instanceof SimpleDequePool<?> http1) {
        Faults.contain(() -> closeHttp1(http1, mayClose));
      } else if (pool != null) {
        Faults.contain(() -> closeHttp2(pool, mayClose));
      }
    }
  }

  private static void closeHttp1(SimpleDequePool<?> pool, Predicate<Object> mayClose) {
    Collection<?> idle = idleOf(pool);
    if (idle == null || !http1Work().compareAndSet(pool, 0, 1)) {
      return;
    }
    try {
      for (Iterator<?> each = idle.iterator(); each.hasNext(); ) {
        Object entry = each.next();
        if (mayClose.test(pool) && markDestroyed(entry)) {
          each.remove();
          countOut(pool);
          destroy(pool, entry).subscribe();
        }
      }
    } finally {
      if (http1Work().decrementAndGet(pool) > 0) {
        drainHttp1(pool);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static void closeHttp2(Object pool, Predicate<Object> mayClose) {
    Collection<?> slots = slotsOf(pool);
    if (slots == null || !http2Work().compareAndSet(pool, 0, 1)) {
      return;
    }
    try {
      for (Object slot : slots.toArray()) {
        if (streams(slot) == 0 && mayClose.test(pool) && slots.remove(slot)) {
          slotCount().decrementAndGet(pool);
          connectionOf(slot).channel().close();
          invalidate(slot);
        }
      }
    } finally {
      if (http2Work().decrementAndGet(pool) > 0) {
        drainHttp2(pool);
      }
    }
  }

  private static List<Object> slots(Object pool) {
    Collection<?> slots = slotsOf(pool);
    return slots == null ? List.of() : Racy.copy(slots);
  }

  /** The pool has 0 for a connection that turned out to speak HTTP/1.1. */
  private static int streamLimit(Object slot) {
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, maxStreams(slot)));
  }
}
