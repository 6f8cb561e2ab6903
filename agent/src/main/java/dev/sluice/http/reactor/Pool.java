package dev.sluice.http.reactor;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.gate.Gate;
import dev.sluice.library.Member;
import dev.sluice.resource.Terms;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What Sluice keeps beside one of Reactor Netty's pools, which may not have been made yet. */
final class Pool implements OpenSockets {
  private static final Member.Field CONFIG = Member.field("poolConfig");
  private static final Member.Method RECORDER = Member.method("metricsRecorder", 0);

  private final String origin;
  private final Terms terms;
  private final boolean multiplexed;
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile WeakReference<Object> real = new WeakReference<>(null);

  Pool(String origin, Terms terms, boolean multiplexed) {
    this.origin = origin;
    // Without a pool there is no socket to spare, and all such calls can share a line.
    this.terms = !terms.patience().libraryQueues() ? terms : terms.withSockets(this);
    this.multiplexed = multiplexed;
  }

  String origin() {
    return origin;
  }

  Terms terms() {
    return terms;
  }

  /**
   * Whether a connection may carry many calls. How many is up to the server, so the cap then covers
   * only the calls that wait in the pool's own queue.
   */
  boolean isMultiplexed() {
    return multiplexed;
  }

  /** Calls that would be pending in the pool by now. */
  AtomicInteger waiting() {
    return waiting;
  }

  /** A call has reached the pool. Returns false if that is the one already known. */
  boolean reached(Object pool) {
    boolean news = !real.refersTo(pool);
    if (news) {
      real = new WeakReference<>(pool);
    }
    return news;
  }

  @Override
  public int spare() {
    Object pool = real.get();
    return pool == null ? 0 : IdleChannels.spare(pool);
  }

  @Override
  public int callsPerSocket() {
    Object pool = real.get();
    return pool == null ? 1 : IdleChannels.callsPerSocket(pool);
  }

  boolean isUnused() {
    return waiting.get() == 0 && terms.caps().stream().mapToInt(Gate::active).sum() == 0;
  }

  /** Adds a wait to the pool's timer of pending acquisitions, which older versions lack. */
  void recordWait(Duration waited, boolean admitted) {
    Object pool = real.get();
    if (pool != null) {
      Object recorder = RECORDER.get(CONFIG.get(pool));
      Method record = find(recorder, admitted ? "Success" : "Failure");
      try {
        if (record != null && record.trySetAccessible()) {
          record.invoke(recorder, waited.toMillis());
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static @Nullable Method find(Object recorder, String outcome) {
    try {
      return recorder.getClass().getMethod("recordPending" + outcome + "AndLatency", long.class);
    } catch (NoSuchMethodException older) {
      return null;
    }
  }
}
