package dev.sluice.resource;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import java.util.ArrayList;
import java.util.List;

/**
 * What a library says about how one call may wait.
 *
 * @param timeoutNanos the caller's own limit on the whole call, or {@link Long#MAX_VALUE}
 * @param caps gates for the client's own limits, passed in order before the resource's so that a
 *     call which its client cannot yet serve holds up no other client
 */
public record Terms(Patience patience, long timeoutNanos, List<Gate> caps) {
  /** For a library that never queues. */
  public static final Terms DEFAULT = of(Patience.DEFAULT);

  public static Terms of(Patience patience) {
    return new Terms(patience, Long.MAX_VALUE, List.of());
  }

  public Terms withTimeout(long nanos) {
    return new Terms(patience, nanos, caps);
  }

  /** Adds a gate, to be passed after those added before it. */
  public Terms withCap(Gate gate) {
    List<Gate> more = new ArrayList<>(caps);
    more.add(gate);
    return new Terms(patience, timeoutNanos, List.copyOf(more));
  }
}
