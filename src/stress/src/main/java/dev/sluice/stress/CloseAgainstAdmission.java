package dev.sluice.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.sluice.call.Call;
import dev.sluice.call.Conditions;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** A call is cancelled as it takes its permit. Results: admitted, and what is outstanding. */
@JCStressTest
@Outcome(id = "true, 0", expect = ACCEPTABLE, desc = "Admitted, then closed")
@Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "Closed first")
@State
public class CloseAgainstAdmission {
  private final Call call = Pools.arriving();

  @Actor
  public void admit(ZI_Result result) {
    result.r1 = call.tryAdmit(Conditions.DEFAULT);
  }

  @Actor
  public void close() {
    call.close();
  }

  @Arbiter
  public void count(ZI_Result result) {
    result.r2 = Pools.outstanding(call);
  }
}
