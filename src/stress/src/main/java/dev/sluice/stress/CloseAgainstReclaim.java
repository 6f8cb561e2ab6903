package dev.sluice.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.sluice.call.Call;
import dev.sluice.call.HandleWatch;
import dev.sluice.call.Recovery;
import java.util.Objects;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZZ_Result;

/**
 * A pool takes a slot back while the watch recovers it. Results: whether the pool ended the call,
 * whether it was marked as leaked, whether the watch ended it, and whether the permit is home.
 */
@JCStressTest
@Outcome(id = "true, false, false, true", expect = ACCEPTABLE, desc = "Closed first, so no leak")
@Outcome(id = "true, true, false, true", expect = ACCEPTABLE, desc = "Closed during the recovery")
@Outcome(id = "false, true, true, true", expect = ACCEPTABLE, desc = "Recovered first")
@State
public class CloseAgainstReclaim {
  private final Call call = Pools.admitted();
  private final HandleWatch handleWatch;

  public CloseAgainstReclaim() {
    call.watch(this, Recovery.NONE);
    handleWatch = Objects.requireNonNull(call.handleWatch());
  }

  @Actor
  public void close(ZZZZ_Result result) {
    result.r1 = call.close();
  }

  @Actor
  public void reclaim(ZZZZ_Result result) {
    result.r2 = call.markLeaked(handleWatch);
    result.r3 = result.r2 && call.close();
  }

  @Arbiter
  public void count(ZZZZ_Result result) {
    result.r4 = Pools.outstanding(call) == 0;
  }
}
