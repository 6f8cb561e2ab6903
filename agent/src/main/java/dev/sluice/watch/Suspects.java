package dev.sluice.watch;

import dev.sluice.resource.Caller;
import dev.sluice.resource.Proof;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Clock;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a stall is worth a collection: only when it stands behind a holder whose leak could
 * be proven, and whose thread is not using the library. So a slow database never causes one.
 */
final class Suspects {
  private static final long AFTER_A_LEAK = 20 * Clock.MILLISECOND;

  /** For a holder whose thread has ended or is itself in line. */
  private static final long WHEN_ABSENT = 150 * Clock.MILLISECOND;

  /** For a holder whose thread is busy with something else, which is usually innocent. */
  private static final long WHEN_ELSEWHERE = 700 * Clock.MILLISECOND;

  /** For the same where other permits still come and go. */
  private static final long WHEN_MOVING = 5 * Clock.SECOND;

  /** Reading a stack stops the thread, and on Java 17 every thread. */
  private static final long BETWEEN_LOOKS = 500 * Clock.MILLISECOND;

  private static final long BEFORE_SECOND_LOOK = 40 * Clock.MILLISECOND;
  private static final int MOST_STACKS = 16;

  private final Collector collector;
  private final Backoff backoff;

  Suspects(Collector collector, Backoff backoff) {
    this.collector = collector;
    this.backoff = backoff;
  }

  void inspect(Stall stall, long now) {
    long still = now - stall.stillSince;
    boolean leaky = stall.resource.hasLeakedLately();
    boolean lasting = now - stall.wantedSince >= WHEN_MOVING;
    if ((still < (leaky ? AFTER_A_LEAK : WHEN_ABSENT) && !lasting)
        || now < stall.lookDue
        || !backoff.isDue(now)
        || !collector.isAvailable()) {
      return;
    }
    boolean stopped = still >= (leaky ? AFTER_A_LEAK : WHEN_ELSEWHERE);
    long youngest = still >= (leaky ? AFTER_A_LEAK : WHEN_ABSENT) ? now : now - WHEN_MOVING;
    List<Ticket> provable =
        stall.resource.holders().stream()
            .filter(ticket -> ticket.proof() != null && ticket.since() <= youngest)
            .toList();
    boolean suspect = provable.stream().anyMatch(Suspects::isAbsent);
    if (!suspect && (stopped || lasting)) {
      // It takes two looks, since one may catch a thread between two queries.
      Ticket elsewhere = findElsewhere(provable, stopped ? now : now - WHEN_MOVING);
      suspect = elsewhere != null && elsewhere == stall.elsewhere;
      stall.lookDue = now + (elsewhere != null && !suspect ? BEFORE_SECOND_LOOK : BETWEEN_LOOKS);
      stall.elsewhere = suspect ? null : elsewhere;
    }
    if (suspect) {
      collector.request(backoff);
    }
  }

  /** Looks at the holders of any resource that may be what makes descriptors short. */
  void inspectAll(List<Ticket> holders, long now) {
    if (backoff.isDue(now) && collector.isAvailable()) {
      List<Ticket> provable = holders.stream().filter(ticket -> ticket.proof() != null).toList();
      if (provable.stream().anyMatch(Suspects::isAbsent)
          || findElsewhere(provable, now - WHEN_ELSEWHERE) != null) {
        collector.request(backoff);
      }
    }
  }

  private static boolean isAbsent(Ticket ticket) {
    Caller holder = ticket.holder();
    return holder != null && (holder.liveThread() == null || holder.stuckOn() != null);
  }

  private static @Nullable Ticket findElsewhere(List<Ticket> tickets, long openedBy) {
    return tickets.stream()
        .filter(ticket -> ticket.since() <= openedBy)
        .sorted(Comparator.comparingLong(Ticket::since))
        .limit(MOST_STACKS)
        .filter(Suspects::isElsewhere)
        .findFirst()
        .orElse(null);
  }

  private static boolean isElsewhere(Ticket ticket) {
    Proof proof = ticket.proof();
    Caller holder = ticket.holder();
    Thread thread = holder == null ? null : holder.liveThread();
    if (proof == null || thread == null) {
      return false;
    }
    for (StackTraceElement frame : thread.getStackTrace()) {
      if (frame.getClassName().startsWith(proof.libraryPackage())) {
        return false;
      }
    }
    return ticket.isOpen();
  }
}
