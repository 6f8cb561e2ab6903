package dev.sluice.stress;

import dev.sluice.alert.Alerts;
import dev.sluice.call.Call;
import dev.sluice.call.Caller;
import dev.sluice.call.Conditions;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.OpenFiles;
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

  static Call arriving() {
    return ofOne().call(Caller.current());
  }

  static Call admitted() {
    Call call = arriving();
    if (!call.tryAdmit(Conditions.DEFAULT)) {
      throw new IllegalStateException("a new pool is full");
    }
    return call;
  }

  /** Zero once a call's permit is home, neither more nor less, and it is no longer listed. */
  static int outstanding(Call call) {
    return Math.abs(call.resource().gate().active()) + call.resource().holders().size();
  }
}
