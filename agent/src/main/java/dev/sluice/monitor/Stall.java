package dev.sluice.monitor;

import dev.sluice.call.Resource;

/** A resource that calls are waiting for, and how long it has stood still. */
final class Stall {
  final Resource resource;

  /** Since when calls have been waiting without a break. */
  final long wantedSince;

  /** Since when, while they waited, nothing has come back or made progress. */
  long stillSince;

  /** When its holders are next worth a look. */
  long lookDue;

  /** Whether this standstill has been reported as a deadlock. */
  boolean reported;

  Stall(Resource resource, long now) {
    this.resource = resource;
    wantedSince = now;
    stillSince = now;
  }

  /** With no permit out, its calls wait for other resources' holders, as in a client's own pool. */
  boolean isBehindOthers(long now) {
    return stillSince < now && !resource.isPool() && resource.gate().active() == 0;
  }

  void update(long now) {
    if (resource.pollMovement()) {
      stillSince = now;
      reported = false;
    }
    resource.noteStillSince(stillSince);
  }
}
