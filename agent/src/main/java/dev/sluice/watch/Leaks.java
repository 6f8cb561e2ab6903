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
import dev.sluice.watch.Dropped.Verdict;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** Reports and recovers the tickets whose handles have been collected. */
final class Leaks {
  private static final long AUDIT_PERIOD = 250 * Clock.MILLISECOND;

  private final Resources resources;
  private final Collector collector;
  private final Backoff backoff;
  private final Executor executor;

  /** Their handles are gone, but a part that can still use the resource is not. */
  private final List<Proof> tethered = new ArrayList<>();

  /** Being asked about, holding a lock, or left alone until a call needs the permit. */
  private final List<Dropped> unrecovered = new ArrayList<>();

  /** Open at the last audit, though their pools had the slots back. */
  private Set<Ticket> returnedUnseen = Set.of();

  private long auditDue;

  /** The executor must give each task a thread of its own: a rollback can hang. */
  Leaks(Resources resources, Collector collector, Backoff backoff, Executor executor) {
    this.resources = resources;
    this.collector = collector;
    this.backoff = backoff;
    this.executor = executor;
  }

  void handleCollected(Proof proof) {
    if (!proof.isInForce() || endIfReturned(proof.ticket(), proof.recovery())) {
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
          if (!proof.isInForce()) {
            return true;
          }
          if (proof.hasLiveParts()) {
            return false;
          }
          prove(proof);
          return true;
        });
    unrecovered.removeIf(this::settle);
    long now = resources.clock().now();
    if (now >= auditDue) {
      auditDue = now + AUDIT_PERIOD;
      audit();
    }
  }

  /**
   * Frees the permits of slots that a pool has back, so that no call waits while the pool has room.
   * It takes two looks, since one may catch a release half way.
   */
  private void audit() {
    Set<Ticket> found = new HashSet<>();
    for (Resource resource : resources.all()) {
      if (resource.isPool() && resource.waiting() > 0) {
        for (Ticket ticket : resource.holders()) {
          Proof proof = ticket.proof();
          if (proof != null && !proof.recovery().isStillOut()) {
            found.add(ticket);
          }
        }
      }
    }
    found.stream().filter(returnedUnseen::contains).forEach(Ticket::succeed);
    returnedUnseen = found;
  }

  private void prove(Proof proof) {
    Dropped dropped = new Dropped(proof);
    Ticket ticket = dropped.ticket;
    if (!ticket.markLeaked(proof)) {
      return;
    }
    backoff.foundSomething();
    if (dropped.recovery == Recovery.UNPROVEN) {
      giveUp(ticket);
    } else if (!settle(dropped)) {
      unrecovered.add(dropped);
    }
  }

  /** Reports and recovers as far as it can for now. Returns true if there is no more to do. */
  private boolean settle(Dropped dropped) {
    Ticket ticket = dropped.ticket;
    if (ticket.isClosed() || endIfReturned(ticket, dropped.recovery)) {
      return true;
    }
    Resource resource = ticket.resource();
    boolean reclaim = mayReclaim(resource);
    Verdict verdict = dropped.verdict(reclaim, executor, resources.clock().now());
    if (verdict != Verdict.PENDING && verdict != dropped.reported) {
      dropped.reported = verdict;
      Faults.contain(() -> report(dropped, reclaim)); // Recovery must go on whatever happens.
    }
    if (verdict != Verdict.LOST) {
      return false;
    }
    if (!reclaim && !resource.isPool()) {
      // Keeping the proof would keep the socket from the JVM's own cleaners. Keeping the permit
      // would lose it for good, should a reload start enforcing.
      if (!resources.isEnforcing()) {
        ticket.close();
      }
      return true;
    }
    return reclaim && reclaimIfWanted(dropped);
  }

  /** A release that no hook saw is no leak, and what it freed is not Sluice's to touch. */
  private static boolean endIfReturned(Ticket ticket, Recovery recovery) {
    if (recovery.isStillOut()) {
      return false;
    }
    ticket.succeed();
    return true;
  }

  private void report(Dropped dropped, boolean reclaim) {
    Ticket ticket = dropped.ticket;
    String name = ticket.resource().name();
    ticket.detachSite();
    if (dropped.reported == Verdict.HOLDS_LOCK) {
      resources
          .alerts()
          .raise(
              Alert.Kind.HELD,
              "dropped connections that hold locks",
              name,
              ticket.site(),
              () -> describeLockHolder(ticket));
    } else {
      resources.noteLeak(ticket);
      resources
          .alerts()
          .raise(
              Alert.Kind.LEAK,
              "leaks",
              name,
              ticket.site(),
              () -> describe(ticket, dropped.recovery, reclaim));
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

  private boolean reclaimIfWanted(Dropped dropped) {
    if (dropped.recovery.isDestructive()
        && !isWanted(dropped.ticket.resource())
        && !dropped.hasCostACall()) {
      return false;
    }
    try {
      executor.execute(() -> reclaim(dropped.ticket, dropped.recovery));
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

  private static void reclaim(Ticket ticket, Recovery recovery) {
    try {
      if (ticket.isOpen() && recovery.isStillOut()) {
        recovery.reclaim();
      }
    } catch (RuntimeException | Error fault) {
      Faults.report(fault);
    } catch (Exception alreadyBroken) {
      // A socket or session that fails to close is as closed as it will ever be.
    } finally {
      ticket.succeed();
    }
  }

  private List<String> describeLockHolder(Ticket ticket) {
    return List.of(
        "has a connection that was opened "
            + Clock.describe(resources.clock().now() - ticket.since())
            + " ago by "
            + ticket.caller()
            + " and dropped without close(). Its session holds a lock, or asked for one, so it is"
            + " left open and keeps its permit.");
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
