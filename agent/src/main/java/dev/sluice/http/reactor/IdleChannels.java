package dev.sluice.http.reactor;

import dev.sluice.library.Member;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Racy;
import dev.sluice.support.Supertype;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Counts and closes the idle connections of every pool, which by default keeps them for ever. It
 * works as the pools' own background eviction does: as the one thread that may hand out connections
 * just then.
 */
final class IdleChannels {
  private static final Supertype HTTP2_POOL = new Supertype("Http2Pool");
  private static final Member.Field WORK_IN_PROGRESS = Member.field("WIP");
  private static final Member.Method DRAIN = Member.method("drainLoop", 0);

  private static final Member.Field IDLE = Member.field("idleResources");
  private static final Member.Method IDLE_COUNT = Member.method("idleSize", 0);
  private static final Member.Method MARK_DESTROYED = Member.method("markDestroy", 0);
  private static final Member.Method COUNT_OUT = Member.method("decrementIdle", 0);
  private static final Member.Method DESTROY = Member.method("destroyPoolable", 1);
  private static final Member.Method SUBSCRIBE = Member.method("subscribe", 0);

  private static final Member.Field SLOTS = Member.field("connections");
  private static final Member.Field SLOT_COUNT = Member.field("IDLE_SIZE");
  private static final Member.Field STREAMS = Member.field("concurrency");
  private static final Member.Field MAX_STREAMS = Member.field("maxConcurrentStreams");
  private static final Member.Field CONFIG = Member.field("poolConfig");
  private static final Member.Method STRATEGY = Member.method("allocationStrategy", 0);
  private static final Member.Method PERMITS = Member.method("estimatePermitCount", 0);
  private static final Member.Field CONNECTION = Member.field("connection");
  private static final Member.Method CHANNEL = Member.method("channel", 0);
  private static final Member.Method CLOSE = Member.method("close", 0);
  private static final Member.Method INVALIDATE = Member.method("invalidate", 0);

  /** Pools, not providers: an open channel keeps its pool alive after the provider is dropped. */
  private final IdentityTable<WeakReference<Object>> pools = new IdentityTable<>();

  void add(Object pool, @Nullable Object none) {
    pools.put(pool, new WeakReference<>(pool));
  }

  /**
   * An HTTP/2 pool that may still grow opens a connection whenever another call is just being given
   * a stream, so then only one call at a time can count on each.
   */
  static int spare(Object pool) {
    if (!HTTP2_POOL.isOf(pool)) {
      return (Integer) IDLE_COUNT.get(pool);
    }
    boolean mayGrow = (Integer) PERMITS.get(STRATEGY.get(CONFIG.get(pool))) > 0;
    long spare = 0;
    for (Object slot : slots(pool)) {
      int free = Math.max(0, streamLimit(slot) - (Integer) STREAMS.get(slot));
      spare += mayGrow ? Math.min(1, free) : free;
    }
    return (int) Math.min(spare, Integer.MAX_VALUE);
  }

  static int callsPerSocket(Object pool) {
    return HTTP2_POOL.isOf(pool)
        ? slots(pool).stream().mapToInt(IdleChannels::streamLimit).max().orElse(1)
        : 1;
  }

  /** The predicate is asked once for each idle connection, with its pool. */
  void close(Predicate<Object> mayClose) {
    for (WeakReference<Object> known : pools.values()) {
      Object pool = known.get();
      if (pool != null) {
        try {
          close(pool, mayClose);
        } catch (Exception fault) {
          Faults.report(fault);
        }
      }
    }
  }

  private static void close(Object pool, Predicate<Object> mayClose) throws Exception {
    AtomicIntegerFieldUpdater<Object> work = counter(WORK_IN_PROGRESS, pool);
    if (!work.compareAndSet(pool, 0, 1)) {
      return;
    }
    try {
      if (HTTP2_POOL.isOf(pool)) {
        closeHttp2(pool, mayClose);
      } else {
        closeHttp1(pool, mayClose);
      }
    } finally {
      if (work.decrementAndGet(pool) > 0) {
        DRAIN.call(pool);
      }
    }
  }

  private static void closeHttp1(Object pool, Predicate<Object> mayClose) throws Exception {
    if (IDLE.find(pool) instanceof Collection<?> idle) {
      for (Iterator<?> each = idle.iterator(); each.hasNext(); ) {
        Object entry = each.next();
        if (mayClose.test(pool) && (Boolean) MARK_DESTROYED.get(entry)) {
          each.remove();
          COUNT_OUT.call(pool);
          SUBSCRIBE.call(DESTROY.get(pool, entry));
        }
      }
    }
  }

  private static void closeHttp2(Object pool, Predicate<Object> mayClose) throws Exception {
    if (SLOTS.find(pool) instanceof Collection<?> slots) {
      for (Object slot : slots.toArray()) {
        if ((Integer) STREAMS.get(slot) == 0 && mayClose.test(pool) && slots.remove(slot)) {
          counter(SLOT_COUNT, pool).decrementAndGet(pool);
          CLOSE.call(CHANNEL.get(CONNECTION.get(slot)));
          INVALIDATE.call(slot);
        }
      }
    }
  }

  private static List<Object> slots(Object pool) {
    return SLOTS.find(pool) instanceof Collection<?> slots ? Racy.copy(slots) : List.of();
  }

  /** The pool has 0 for a connection that turned out to speak HTTP/1.1. */
  private static int streamLimit(Object slot) {
    return (int)
        Math.max(1, Math.min(Integer.MAX_VALUE, ((Number) MAX_STREAMS.get(slot)).longValue()));
  }

  @SuppressWarnings("unchecked")
  private static AtomicIntegerFieldUpdater<Object> counter(Member.Field updater, Object pool) {
    return (AtomicIntegerFieldUpdater<Object>) updater.get(pool);
  }
}
