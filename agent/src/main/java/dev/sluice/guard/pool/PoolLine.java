package dev.sluice.guard.pool;

import dev.sluice.call.Call;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.call.Terms;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one pool's borrowers wait. It can outlive its pool, so only its open borrows may lead to
 * the application's classes.
 */
final class PoolLine {
  private record KnownTerms(long timeoutMillis, Terms terms) {}

  final Resources resources;
  final Resource resource;

  /** A pool's timeout seldom changes. Racy on purpose: it is checked before it is used. */
  private @Nullable KnownTerms latest;

  PoolLine(Resources resources, Resource resource) {
    this.resources = resources;
    this.resource = resource;
  }

  Terms termsFor(long timeoutMillis) {
    KnownTerms known = latest;
    if (known == null || known.timeoutMillis != timeoutMillis) {
      known = new KnownTerms(timeoutMillis, Terms.of(Patience.ofMillis(timeoutMillis)));
      latest = known;
    }
    return known.terms;
  }

  boolean isFull() {
    Gate gate = resource.gate();
    return gate.active() >= gate.limit() || gate.waiting() > 0;
  }

  /** Ends the borrows of a pool that has shut down, and frees its name. */
  void retire() {
    List<Call> out = resource.holders();
    out.forEach(Call::close);
    resources.removePool(resource);
    out.forEach(Call::detachSite); // A slot that never comes back keeps its call.
  }
}
