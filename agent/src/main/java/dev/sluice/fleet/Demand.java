package dev.sluice.fleet;

import dev.sluice.call.Resource;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Refusal;
import dev.sluice.support.Clock;

/** Estimates the permits that one resource has work for, from samples: a call pays nothing. */
final class Demand {
  private static final int SAMPLES = 8;

  /** Calls too short to show in a sample keep one permit for this long. */
  private static final long LINGER = 400 * Clock.MILLISECOND;

  private final Resource resource;
  private final long[] samples = new long[SAMPLES];
  private int next;
  private long sum;
  private long refused;
  private long lastUse;
  private long permits;

  /** A resource appears with its first call, which may not have reached the gate yet. */
  Demand(Resource resource, long now) {
    this.resource = resource;
    refused = refusedSoFar();
    lastUse = now;
  }

  void sample(long now) {
    Gate gate = resource.gate();
    long refusedBefore = refused;
    refused = refusedSoFar();
    // Where calls may not wait, a refusal is the only trace that they leave.
    long calls = (long) gate.active() + gate.waiting() + (refused - refusedBefore);
    sum += calls - samples[next];
    samples[next] = calls;
    next = (next + 1) % SAMPLES;
    if (resource.pollUse() || calls > 0) {
      lastUse = now;
    }
    // The mean, since keeping permits for each member's peak would leave much of the limit unused.
    long wanted = Math.max(calls, (sum + SAMPLES - 1) / SAMPLES);
    int reserve = Math.max(resource.policy().reserve(), resource.learnedReserve());
    permits = idleFor(now) < LINGER ? Math.max(1, wanted) + reserve : 0;
  }

  int atMost(int most) {
    return (int) Math.min(most, permits);
  }

  long idleFor(long now) {
    return now - lastUse;
  }

  private long refusedSoFar() {
    return resource.usage().rejections(Refusal.QUEUE_FULL)
        + resource.usage().rejections(Refusal.TIMEOUT);
  }
}
