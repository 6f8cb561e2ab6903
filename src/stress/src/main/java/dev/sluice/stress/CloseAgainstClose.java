package dev.sluice.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.sluice.call.Call;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** Two threads close one call. Results: whether each ended it, and what is outstanding. */
@JCStressTest
@Outcome(
    id = {"true, false, 0", "false, true, 0"},
    expect = ACCEPTABLE,
    desc = "One of them ended it")
@State
public class CloseAgainstClose {
  private final Call call = Pools.admitted();

  @Actor
  public void first(ZZI_Result result) {
    result.r1 = call.close();
  }

  @Actor
  public void second(ZZI_Result result) {
    result.r2 = call.close();
  }

  @Arbiter
  public void count(ZZI_Result result) {
    result.r3 = Pools.outstanding(call);
  }
}
