package dev.sluice.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.sluice.resource.Loan;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Ticket;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZZ_Result;

/**
 * A loan is returned while another thread asks for its ticket and closes that. Results: whether it
 * ended as a loan, whether its borrower closed a ticket, whether the other did, and whether the
 * permit is home.
 */
@JCStressTest
@Outcome(id = "true, false, false, true", expect = ACCEPTABLE, desc = "Over before it was asked")
@Outcome(id = "false, true, false, true", expect = ACCEPTABLE, desc = "Its borrower closed it")
@Outcome(id = "false, false, true, true", expect = ACCEPTABLE, desc = "The other closed it")
@State
public class LoanAgainstTicket {
  private final Resource pool = Pools.ofOne();
  private final Loan loan = Pools.lend(pool, this);

  @Actor
  public void giveBack(ZZZZ_Result result) {
    result.r1 = loan.tryEnd();
    if (result.r1) {
      loan.release(true);
    }
    result.r2 = !result.r1 && loan.ticket().close();
  }

  @Actor
  public void ask(ZZZZ_Result result) {
    Ticket ticket = loan.findTicket();
    result.r3 = ticket != null && ticket.close();
  }

  @Arbiter
  public void count(ZZZZ_Result result) {
    result.r4 = pool.gate().active() == 0;
  }
}
