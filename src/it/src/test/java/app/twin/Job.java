package app.twin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import app.twin.Source.Held;
import app.twin.Workload.Nesting;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What each task of a workload does.
 *
 * @param resumer continues suspended tasks, as their own workers may all be waiting to borrow
 */
record Job(Workload workload, Source outer, Source inner, Stay stay, Executor resumer, Tally tally)
    implements Runnable {

  /** One short call, from start to end. */
  static void callBriefly(Source source) throws Exception {
    source.open(Stay.BRIEF, Job::complete);
  }

  static void complete(Held held) throws Exception {
    try (held) {
      held.dwell();
      held.finish();
    }
  }

  @Override
  public void run() {
    switch (workload.threads().model()) {
      case ASYNC -> chainCalls();
      case SUSPENDING -> tally.attempt(this::suspend);
      default -> tally.attempt(this::block);
    }
  }

  private void block() throws Exception {
    switch (workload.passing()) {
      case KEPT -> outer.open(stay, this::use);
      case RETURNED -> use(open());
      case STORED -> storeAndUse();
      case LENT -> lend(open());
      case GIVEN -> give(open());
    }
  }

  private Held open() throws Exception {
    return outer.open(stay, held -> {});
  }

  private void storeAndUse() throws Exception {
    AtomicReference<Held> session = new AtomicReference<>();
    begin(session);
    use(session.get());
  }

  private void begin(AtomicReference<Held> session) throws Exception {
    session.set(open());
  }

  private void use(Held held) throws Exception {
    try (held) {
      held.dwell();
      makeSecondCall();
      held.finish();
    }
  }

  private void lend(Held held) throws Exception {
    FutureTask<Void> work =
        new FutureTask<>(
            () -> {
              use(held);
              return null;
            });
    new Thread(work).start();
    work.get();
  }

  private void give(Held held) throws Exception {
    new Thread(tally.another(() -> complete(held))).start();
    makeSecondCall();
  }

  private void suspend() throws Exception {
    Held held = open();
    try {
      makeSecondCall();
    } catch (Exception e) {
      held.close();
      throw e;
    }
    CompletableFuture.delayedExecutor(stay.millisFromNow(), MILLISECONDS, resumer)
        .execute(tally.another(() -> resume(held)));
  }

  private static void resume(Held held) throws Exception {
    try (held) {
      held.finish();
    }
  }

  private void makeSecondCall() throws Exception {
    if (workload.nesting() != Nesting.NONE) {
      callBriefly(inner);
    }
  }

  /** The second call is made from the first one's callback. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tally has the outcome.
  private void chainCalls() {
    CompletableFuture<Void> calls = ((Downloads) outer).start(stay);
    if (workload.nesting() != Nesting.NONE) {
      calls = calls.thenCompose(first -> ((Downloads) inner).start(Stay.BRIEF));
    }
    calls.whenComplete((nothing, failure) -> tally.ended(failure));
  }
}
