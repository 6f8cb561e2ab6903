package dev.sluice.stress;

import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.OpenFiles;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Settings;
import dev.sluice.support.Clock;

/** Makes a pool of one connection for each run of a race. */
final class Pools {
  private static final Settings DEFAULTS = Settings.of("");
  private static final Alerts UNHEARD = new Alerts(Clock.SYSTEM, alert -> {});

  private Pools() {}

  static Resource ofOne() {
    return new Resources(DEFAULTS, Clock.SYSTEM, UNHEARD, OpenFiles::new).addPool("race", () -> 1);
  }

  static Ticket arriving() {
    return ofOne().ticket(Caller.current());
  }

  static Ticket admitted() {
    Ticket ticket = arriving();
    if (!ticket.tryAdmit(Terms.DEFAULT)) {
      throw new IllegalStateException("a new pool is full");
    }
    return ticket;
  }

  /** Zero once a ticket's permit is home, neither more nor less, and it is no longer listed. */
  static int outstanding(Ticket ticket) {
    return Math.abs(ticket.resource().gate().active()) + ticket.resource().holders().size();
  }
}
