package dev.sluice.resource;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import org.jspecify.annotations.Nullable;

/**
 * What a library says about how one call may wait.
 *
 * @param timeoutNanos the caller's own limit on the whole call, or {@link Long#MAX_VALUE}
 * @param cap a gate for the client's own limit, passed before the resource's so that a call which
 *     its client cannot yet serve holds up no other client
 */
public record Terms(Patience patience, long timeoutNanos, @Nullable Gate cap) {
  /** For a library that never queues. */
  public static final Terms DEFAULT = of(Patience.DEFAULT);

  public static Terms of(Patience patience) {
    return new Terms(patience, Long.MAX_VALUE, null);
  }

  public Terms withTimeout(long nanos) {
    return new Terms(patience, nanos, cap);
  }

  public Terms withCap(Gate gate) {
    return new Terms(patience, timeoutNanos, gate);
  }
}
