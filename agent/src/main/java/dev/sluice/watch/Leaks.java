package dev.sluice.watch;

import dev.sluice.alert.Alert;
import dev.sluice.descriptors.Budget;
import dev.sluice.resource.Proof;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.support.Clock;
import dev.sluice.support.Faults;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** Reports and recovers the tickets whose handles have been collected. */
final class Leaks {
  private final Resources resources;
  private final Collector collector;
  private final Backoff backoff;
  private final Executor executor;

  /** Their handles are gone, but a part that can still use the resource is not. */
  private final List<Proof> tethered = new ArrayList<>();

  /** Proven, and left alone until a call needs the permit. */
  private final List<Proof> spared = new ArrayList<>();

  /** The executor must give each task a thread of its own: a rollback can hang. */
  Leaks(Resources resources, Collector collector, Backoff backoff, Executor executor) {
    this.resources = resources;
    this.collector = collector;
    this.backoff = backoff;
    this.executor = executor;
  }

  void handleCollected(Proof proof) {
    if (!proof.isInForce()) {
      return;
    }
    if (proof.hasLiveParts()) {
      tethered.add(proof);
      proof.recovery().loosen();
      collector.needsAnother();
      backoff.foundSomething();
    } else {
      prove(proof);
    }
  }

  void inspect() {
    tethered.removeIf(
        proof -> {
          if (proof.isInForce() && proof.hasLiveParts()) {
            return false;
          }
          prove(proof);
          return true;
        });
    spared.removeIf(proof -> proof.ticket().isClosed() || reclaimIfWanted(proof));
  }

  private void prove(Proof proof) {
    Ticket ticket = proof.ticket();
    if (!ticket.markLeaked(proof)) {
      return;
    }
    Resource resource = ticket.resource();
    backoff.foundSomething();
    if (proof.recovery() == Recovery.UNPROVEN) {
      giveUp(ticket);
      return;
    }
    boolean reclaim = mayReclaim(resource);
    try {
      ticket.detachSite();
      resources.noteLeak(ticket);
      resources
          .alerts()
          .raise(
              Alert.Kind.LEAK,
              "leaks",
              resource.name(),
              ticket.site(),
              () -> describe(ticket, proof.recovery(), reclaim));
    } catch (RuntimeException | Error fault) {
      Faults.report(fault); // There will be no second proof, so recovery must go on.
    }
    if (!reclaim && !resource.isPool()) {
      // Keeping the proof would keep the socket from the JVM's own cleaners. Keeping the permit
      // would lose it for good, should a reload start enforcing.
      if (!resources.isEnforcing()) {
        ticket.close();
      }
    } else if (!reclaimIfWanted(proof)) {
      spared.add(proof);
    }
  }

  /** A reload can change the answer between the proof and the recovery. */
  private boolean mayReclaim(Resource resource) {
    return resources.isEnforcing() && resource.policy().reclaim();
  }

  private void giveUp(Ticket ticket) {
    String message =
        "had a permit out for "
            + Clock.describe(resources.clock().now() - ticket.since())
            + " to a connection that was dropped with no close() seen. Its permit is free; its"
            + " session may still be open.";
    resources
        .alerts()
        .raise(
            Alert.Kind.HELD,
            "dropped connections",
            ticket.resource().name(),
            ticket.site(),
            () -> List.of(message));
    ticket.succeed();
  }

  private boolean reclaimIfWanted(Proof proof) {
    Resource resource = proof.ticket().resource();
    if (!mayReclaim(resource) || (proof.recovery().isDestructive() && !isWanted(resource))) {
      return false;
    }
    try {
      executor.execute(() -> reclaim(proof));
      return true;
    } catch (RuntimeException | Error noThread) {
      Faults.report(noThread);
      return false;
    }
  }

  private boolean isWanted(Resource resource) {
    Budget budget = resource.isPool() ? null : resources.budget();
    return resource.isWanted() || (budget != null && budget.waiting() > 0);
  }

  private static void reclaim(Proof proof) {
    try {
      if (proof.ticket().isOpen()) {
        proof.recovery().reclaim();
      }
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
    } catch (Exception alreadyBroken) {
      // A socket or session that fails to close is as closed as it will ever be.
    } finally {
      proof.ticket().succeed();
    }
  }

  private List<String> describe(Ticket ticket, Recovery recovery, boolean reclaim) {
    String outcome;
    if (!reclaim) {
      outcome =
          resources.isEnforcing()
              ? "It is left alone, as "
                  + ticket.resource().policy().key("leak.reclaim")
                  + " is false."
              : "In enforce mode it would be recovered.";
    } else if (recovery.isDestructive()) {
      outcome = "It is rolled back and destroyed once a call waits for it.";
    } else {
      outcome = "It is closed and its permit is free.";
    }
    String message =
        (ticket.resource().kind() == Kind.JDBC ? "lost a connection" : "lost a response body")
            + ": opened "
            + Clock.describe(resources.clock().now() - ticket.since())
            + " ago by "
            + ticket.caller()
            + " and dropped without close(). "
            + outcome;
    return ticket.site() != null
        ? List.of(message)
        : List.of(message, "Its call site was not sampled; every one is recorded from now on.");
  }
}
