package dev.sluice.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZII_Result;

/** A permit comes back just as its waiter's time is up. Results: granted, wake-ups, permits out. */
@JCStressTest
@Outcome(id = "true, 1, 1", expect = ACCEPTABLE, desc = "The waiter has the permit")
@Outcome(id = "false, 1, 0", expect = ACCEPTABLE, desc = "It timed out, and the permit is home")
@State
public class GrantAgainstTimeout {
  private final Gate gate = new Gate(1);
  private final Permit held = gate.overdraw();
  private final CountingWaiter waiter = new CountingWaiter();

  public GrantAgainstTimeout() {
    gate.join(waiter, 0, 1);
  }

  @Actor
  public void giveBack() {
    held.release();
  }

  @Actor
  public void timeOut() {
    gate.tick(CountingWaiter.DEADLINE);
  }

  @Arbiter
  public void count(ZII_Result result) {
    result.r1 = waiter.permit() != null;
    result.r2 = waiter.wakes.get();
    result.r3 = gate.active();
  }
}
