package dev.sluice.http;

import dev.sluice.resource.Caller;
import dev.sluice.resource.Ticket;
import java.util.function.Predicate;

/**
 * Lets a call that an interceptor or authenticator makes to its own origin stand in for the outer
 * call, which does nothing meanwhile.
 *
 * <p>Such calls usually refresh a token under a lock. If one had to wait, the other holders would
 * queue for that lock, where the search for deadlocks cannot see them.
 */
public final class Nesting {
  private Nesting() {}

  /**
   * Exempts a ticket from its origin's limit if its call is nested in one that holds a permit.
   *
   * @param runsACall true of exactly one frame for each call that the client is running
   */
  public static void exemptIfNested(Ticket ticket, Predicate<StackWalker.StackFrame> runsACall) {
    Caller caller = ticket.caller();
    if (caller.holds() > 0
        && StackWalker.getInstance().walk(frames -> frames.filter(runsACall).limit(2).count()) == 2
        && ticket.resource().holders().stream().anyMatch(held -> held.holder() == caller)) {
      ticket.overdraw();
    }
  }
}
