package dev.sluice.stress;

import dev.sluice.gate.Gate;
import dev.sluice.gate.Permit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Test;

/**
 * Model-checks every pair of the gate's operations, and the triples that meet on one waiter.
 *
 * <p>A return lowers the count and passes the permit on in two steps, so the gate is not
 * linearizable. What is checked is the state that each interleaving ends in.
 */
class GateLincheckTest {
  private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 300);
  private static final List<String> OPERATIONS =
      List.of(
          "take",
          "takeAnother",
          "join",
          "giveBack",
          "reclaim",
          "timeOut",
          "grow",
          "shrink",
          "cancel");

  @Test
  void noInterleavingLosesAPermitOrAWaiter() throws NoSuchMethodException {
    ModelCheckingOptions options =
        new ModelCheckingOptions()
            .iterations(0)
            .invocationsPerIteration(INTERLEAVINGS)
            .verifier(EpsilonVerifier.class)
            .minimizeFailedScenario(false)
            .invocationTimeout$lincheck(Duration.ofMinutes(5).toMillis());
    for (int i = 0; i < OPERATIONS.size(); i++) {
      for (String other : OPERATIONS.subList(i + 1, OPERATIONS.size())) {
        options.addCustomScenario(race(true, OPERATIONS.get(i), other));
        if (!other.equals("cancel")) {
          options.addCustomScenario(race(false, OPERATIONS.get(i), other));
        }
      }
    }
    options
        .addCustomScenario(race(true, "giveBack", "cancel", "timeOut"))
        .addCustomScenario(race(true, "giveBack", "cancel", "join"))
        .addCustomScenario(race(true, "giveBack", "reclaim", "grow"))
        .addCustomScenario(race(false, "giveBack", "join", "take"))
        .addCustomScenario(race(false, "giveBack", "take", "takeAnother"))
        .check(Model.class);
  }

  private static ExecutionScenario race(boolean oneWaits, String... operations)
      throws NoSuchMethodException {
    List<List<Actor>> threads = new ArrayList<>();
    for (String operation : operations) {
      threads.add(List.of(actor(operation, List.of())));
    }
    Actor setUp = actor("setUp", List.of(oneWaits, operations.length), boolean.class, int.class);
    return new ExecutionScenario(List.of(setUp), threads, List.of(), actor("check", List.of()));
  }

  private static Actor actor(String method, List<?> arguments, Class<?>... types)
      throws NoSuchMethodException {
    return new Actor(Model.class.getMethod(method, types), arguments);
  }

  /** A gate with a limit of one, whose permit is out. */
  public static final class Model {
    private final Gate gate = new Gate(1);
    private final Permit held = gate.overdraw();
    private final CountingWaiter first = new CountingWaiter();
    private final CountingWaiter second = new CountingWaiter();

    /** Lincheck takes an exception for a result, so each operation says that it got to its end. */
    private final boolean[] finished = new boolean[9];

    private int operations;
    private Permit taken;
    private Permit alsoTaken;
    private boolean firstJoined;
    private boolean secondJoined;
    private boolean cancelled;
    private int highestLimit = 1;

    public void setUp(boolean oneWaits, int racing) {
      operations = racing;
      firstJoined = oneWaits;
      if (oneWaits) {
        gate.join(first, 0, Integer.MAX_VALUE);
      }
    }

    public void take() {
      taken = gate.tryTake(0);
      finished[0] = true;
    }

    public void takeAnother() {
      alsoTaken = gate.tryTake(0);
      finished[8] = true;
    }

    public void join() {
      gate.join(second, 0, Integer.MAX_VALUE);
      secondJoined = finished[1] = true;
    }

    public void giveBack() {
      held.release();
      finished[2] = true;
    }

    /** The same permit, from the thread that recovers a leak. */
    public void reclaim() {
      held.release();
      finished[3] = true;
    }

    public void timeOut() {
      gate.tick(CountingWaiter.DEADLINE);
      finished[4] = true;
    }

    public void grow() {
      gate.resize(2);
      highestLimit = 2;
      finished[5] = true;
    }

    public void shrink() {
      gate.resize(0);
      finished[6] = true;
    }

    public void cancel() {
      gate.cancel(first);
      cancelled = finished[7] = true;
    }

    @Validate
    public void check() {
      for (boolean done : finished) {
        operations -= done ? 1 : 0;
      }
      require(operations == 0, "an operation threw");
      boolean firstWaits = firstJoined && !first.isDecided() && !cancelled;
      boolean secondWaits = secondJoined && !second.isDecided();
      require(gate.waiting() == (firstWaits ? 1 : 0) + (secondWaits ? 1 : 0), "the line is wrong");
      require(gate.waiting() == 0 || gate.active() >= gate.limit(), "a waiter missed a permit");
      require(gate.active() <= highestLimit, "the limit was passed");
      require(
          !firstWaits || (second.permit() == null && taken == null && alsoTaken == null),
          "a waiter was overtaken");
      require(first.wakes.get() == (first.isDecided() ? 1 : 0), "not woken exactly once");
      require(second.wakes.get() == (second.isDecided() ? 1 : 0), "not woken exactly once");

      gate.close();
      held.release();
      for (Permit permit :
          Arrays.asList(taken, alsoTaken, cancelled ? null : first.permit(), second.permit())) {
        require(permit == null || permit.release(), "a permit was returned for its holder");
      }
      require(gate.active() == 0, "a permit was lost or returned twice");
      gate.resize(1);
      require(gate.tryTake(0) != null, "an idle gate gives no permit");
    }

    private static void require(boolean holds, String otherwise) {
      if (!holds) {
        throw new AssertionError(otherwise);
      }
    }
  }
}
