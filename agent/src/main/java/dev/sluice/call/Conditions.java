package dev.sluice.call;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What a library says about how one call may wait.
 *
 * @param timeoutNanos the caller's own limit on the whole call, or {@link Long#MAX_VALUE}
 * @param connectNanos its limit on connecting, or {@link Long#MAX_VALUE}. Waiting for a descriptor
 *     is part of connecting.
 * @param caps gates for the client's own limits, passed in order before the resource's so that a
 *     call which its client cannot yet serve holds up no other client
 * @param libraryBound how many calls the library would take, running and queued together, before it
 *     refused one, or {@link Integer#MAX_VALUE}. They are counted at the first cap, or without one
 *     at the resource's gate.
 * @param sockets what the client already has open for this call to use
 */
public record Conditions(
    Patience patience,
    long timeoutNanos,
    long connectNanos,
    List<Gate> caps,
    int libraryBound,
    OpenSockets sockets) {
  /** For a library that never queues. */
  public static final Conditions DEFAULT = of(Patience.DEFAULT);

  public static Conditions of(Patience patience) {
    return new Conditions(
        patience, Long.MAX_VALUE, Long.MAX_VALUE, List.of(), Integer.MAX_VALUE, OpenSockets.NONE);
  }

  public Conditions withTimeout(long nanos) {
    return new Conditions(patience, nanos, connectNanos, caps, libraryBound, sockets);
  }

  public Conditions withConnectTimeout(long nanos) {
    return new Conditions(patience, timeoutNanos, nanos, caps, libraryBound, sockets);
  }

  /** As libraries give it: zero or less stands for none. */
  public Conditions withConnectMillis(long millis) {
    return millis > 0 ? withConnectTimeout(TimeUnit.MILLISECONDS.toNanos(millis)) : this;
  }

  /** Adds a gate, to be passed after those added before it. */
  public Conditions withCap(Gate gate) {
    List<Gate> more = new ArrayList<>(caps);
    more.add(gate);
    return new Conditions(
        patience, timeoutNanos, connectNanos, List.copyOf(more), libraryBound, sockets);
  }

  public Conditions withLibraryBound(long calls) {
    int bound = (int) Math.min(calls, Integer.MAX_VALUE);
    return new Conditions(patience, timeoutNanos, connectNanos, caps, bound, sockets);
  }

  public Conditions withSockets(OpenSockets open) {
    return new Conditions(patience, timeoutNanos, connectNanos, caps, libraryBound, open);
  }
}
