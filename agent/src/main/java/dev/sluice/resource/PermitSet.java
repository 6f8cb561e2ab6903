package dev.sluice.resource;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import dev.sluice.gate.Waiter;
import dev.sluice.support.Faults;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one call, in the order taken: its client's caps, its resource's, and a descriptor.
 * {@link Ticket} extends it and does not hold one, to save an object on every borrow.
 *
 * <p>They are taken by one thread at a time, and published by the ticket's change of state. No lock
 * guards their release, since releasing a permit twice is harmless.
 */
abstract class PermitSet {
  private static final Permit[] NO_CAPS = {};

  final Resource resource;
  private Permit[] caps = NO_CAPS;
  private @Nullable Permit permit;
  private @Nullable Permit descriptor;

  PermitSet(Resource resource) {
    this.resource = resource;
  }

  /** Takes what is free, in order. Returns the gate to wait at, or null once it has everything. */
  final @Nullable Gate advance(Terms terms, int depth) {
    while (caps.length < terms.caps().size()) {
      Gate cap = terms.caps().get(caps.length);
      Permit taken = resource.take(cap, depth);
      if (taken == null) {
        return cap;
      }
      keep(terms, taken);
    }
    if (permit == null && (permit = resource.take(resource.gate(), depth)) == null) {
      return resource.gate();
    }
    if (!resource.isPool() && descriptor == null && (descriptor = resource.reserve()) == null) {
      return resource.owner().budget().gate();
    }
    return null;
  }

  /** The call has joined the line of the gate that {@link #advance} last named. */
  final void joined(Gate gate, Waiter place, Terms terms) {}

  /** Keeps the permit of the gate that {@link #advance} last named. */
  final void keep(Terms terms, Permit granted) {
    if (caps.length < terms.caps().size()) {
      Permit[] more = Arrays.copyOf(caps, caps.length + 1);
      more[caps.length] = granted;
      caps = more;
    } else if (permit == null) {
      permit = granted;
    } else {
      descriptor = granted;
    }
  }

  final void takeOverBarePermit() {
    permit = resource.gate().wrapBare();
  }

  final void takeBeyondLimit() {
    permit = resource.gate().overdraw();
  }

  /** Tells the waiting rule of every gate passed that calls get through. */
  final void noteSuccess() {
    resource.gate().noteSuccess();
    if (!resource.isPool()) {
      resource.owner().budget().gate().noteSuccess();
    }
    for (Permit cap : caps) {
      cap.gate().noteSuccess();
    }
  }

  final void noteFailure() {
    resource.gate().noteFailure();
    for (Permit cap : caps) {
      cap.gate().noteFailure();
    }
  }

  /** Trades the promised descriptor for one that is open. */
  final void useDescriptor() {
    Permit reserved = descriptor;
    try {
      if (reserved != null) {
        resource.owner().budget().connected(reserved);
        descriptor = null;
      }
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
    }
  }

  final void releasePermits() {
    release(descriptor);
    release(permit);
    releaseCaps();
  }

  final void releaseCaps() {
    for (Permit cap : caps) {
      release(cap);
    }
  }

  private static void release(@Nullable Permit held) {
    try {
      if (held != null) {
        held.release();
      }
    } catch (RuntimeException | Error fault) {
      Faults.report(fault); // The permit is back, and the pacer passes it on.
    }
  }
}
