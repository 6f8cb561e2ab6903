package dev.sluice.jdbc.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Refusal;
import dev.sluice.library.Hook;
import dev.sluice.resource.Activity;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Proof;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.resource.Timings;
import dev.sluice.settings.Settings;
import dev.sluice.support.Clock;
import dev.sluice.support.TestClock;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Drives a pool's guard as woven code does, on a pool of two that is too busy for call sites. */
class LoansTest implements PoolGuard.Traits, Lender.Traits, Timings {
  private record Handle(Object slot) {}

  private final TestClock clock = new TestClock();
  private final Resources resources =
      new Resources(Settings.of(""), clock, new Alerts(clock, alert -> {}), TestDescriptors::new);
  private final PoolGuard guard = new PoolGuard(resources, this);
  private final Object pool = new Object();
  private final Handle handle = new Handle(new Object());
  private final List<Object> recovered = new ArrayList<>();
  private final List<Long> times = new ArrayList<>();
  private Resource resource;
  private int heldBefore;
  private String faultIn = "";

  @BeforeEach
  void useUpTheCallSites() throws Exception {
    heldBefore = Caller.current().holds();
    resources.noteTime(clock.now());
    for (int i = 0; i < 1000; i++) {
      assertThat(guard.tryLoan(pool)).isNull();
      guard.borrow(pool, Patience.DEFAULT).exit(handle, null);
      giveBack();
    }
    resource = resources.all().iterator().next();
  }

  @AfterEach
  void everyPermitIsHome() {
    assertThat(resource.gate().active()).isZero();
    assertThat(resource.holders()).isEmpty();
    assertThat(Caller.current().holds()).isEqualTo(heldBefore);
  }

  @Test
  void loanHoldsItsPermitUntilTheSlotIsReallyFree() throws Exception {
    borrow();
    assertThat(Caller.current().holds()).isOne();
    resource.pollMovement();
    Hook.Exit returned = guard.returning(handle.slot);
    assertThat(guard.returning(handle.slot)).as("a second close").isNull();
    assertThat(resource.gate().active()).isOne();
    returned.exit(null, null);
    assertThat(resource.pollMovement()).isTrue();
    assertThat(resource.hasHandOffs()).isFalse();
  }

  @Test
  void loansStopAtTheLimit() throws Exception {
    List<Hook.Exit> reserved = List.of(guard.tryLoan(pool), guard.tryLoan(pool));
    assertThat(guard.tryLoan(pool)).isNull();
    assertThat(resource.reject(Refusal.OUTAGE, 0).getMessage())
        .contains("every holder still waits inside the pool");
    for (Hook.Exit failed : reserved) {
      failed.exit(null, new SQLException("the pool timed out"));
    }
  }

  @Test
  void loanThatIsAskedAboutBecomesOneTicket() throws Exception {
    borrow();
    Ticket ticket = guard.ticket(handle.slot);
    assertThat(resource.holders()).containsExactly(ticket);
    assertThat(ticket.holder()).isSameAs(Caller.current());
    assertThat(resource.gate().active()).isOne();
    giveBack();
    assertThat(ticket.close()).isFalse();
  }

  @Test
  void activityIsFollowedWithoutATicket() throws Exception {
    borrow();
    Uses uses = new Uses(wrapper -> guard.findSlot(handle.slot));
    inAnotherThread(() -> uses.begin(handle).exit(null, null));
    assertThat(guard.returning(handle.slot))
        .isInstanceOfSatisfying(Lender.SlotLoan.class, loan -> loan.exit(null, null));
  }

  @Test
  void activityShowsStatementsAndOtherThreadsOfThisBorrowOnly() throws Exception {
    Uses uses = new Uses(wrapper -> guard.findSlot(handle.slot));
    Callable<Object> withTicket = () -> guard.borrow(pool, Patience.DEFAULT).exit(handle, null);
    for (Callable<Object> borrowing : List.of(this::borrow, withTicket, this::borrow)) {
      borrowing.call();
      Activity activity = guard.ticket(handle.slot).activity();
      Hook.Exit own = uses.begin(handle);
      assertThat(activity.otherUser()).isNull();

      List<Caller> others = new ArrayList<>();
      inAnotherThread(
          () -> {
            others.add(Caller.current());
            return uses.begin(handle).exit(null, new SQLException("failed"));
          });
      assertThat(activity.isRunningStatement()).as("the borrower's still runs").isTrue();
      own.exit(null, null);
      assertThat(activity.isRunningStatement()).isFalse();
      assertThat(activity.otherUser()).isSameAs(others.get(0));
      giveBack();
    }
  }

  @Test
  void droppedHandleIsProofEvenIfNobodyHasAsked() throws Exception {
    guard.tryLoan(pool).exit(new Handle(handle.slot), null);
    System.gc();
    Proof proof = (Proof) resources.dropped().remove(30_000);
    assertThat(proof.isInForce()).isTrue();
    assertThat(proof.ticket().markLeaked(proof)).isTrue();
    proof.recovery().reclaim();
    assertThat(recovered).containsExactly(handle.slot);
    guard.discarding(handle.slot).exit(null, null);
  }

  @Test
  void handleDroppedAfterItsCloseIsNoProof() throws Exception {
    guard.tryLoan(pool).exit(new Handle(handle.slot), null);
    giveBack();
    System.gc();
    assertThat(((Proof) resources.dropped().remove(30_000)).isInForce()).isFalse();
  }

  @Test
  void returnByAnotherThreadIsAHandOff() throws Exception {
    borrow();
    inAnotherThread(this::giveBack);
    assertThat(resource.hasHandOffs()).isTrue();
  }

  @Test
  void slotThatIsLentAgainUnseenEndsItsEarlierLoan() throws Exception {
    borrow();
    inAnotherThread(this::borrow);
    assertThat(resource.gate().active()).isOne();
    giveBack();
  }

  @Test
  void closingThePoolEndsItsLoans() throws Exception {
    borrow();
    guard.closing(pool, new Object[0]).exit(null, null);
    assertThat(resource.gate().active()).isZero();
    assertThat(guard.tryLoan(pool)).isNull();
    giveBack();
  }

  @Test
  void callsThatNeedASiteGetNoLoan() throws Exception {
    borrow();
    assertThat(guard.tryLoan(pool)).as("nested").isNull();
    giveBack();

    resource.noteLeak();
    assertThat(guard.tryLoan(pool)).as("after a leak").isNull();
  }

  @Test
  void poolThatHasCalmedDownGivesNoLoan() {
    clock.advanceMillis(100);
    resources.noteTime(clock.now());
    assertThat(guard.tryLoan(pool)).isNull();
  }

  @Test
  void loanIsTimedExactlyOnceAnybodyListens() throws Exception {
    resource.timeWith(this);
    clock.advanceMillis(3);
    borrow();
    clock.advanceMillis(7);
    giveBack();
    assertThat(times).containsExactly(0L, 7 * Clock.MILLISECOND);
  }

  @Test
  void faultAtAnyStepLosesNoPermit() throws Exception {
    resource.timeWith(this);
    for (String step : List.of("slotOf", "waited")) {
      faultIn = step;
      assertThatThrownBy(this::borrow).isInstanceOf(OutOfMemoryError.class);
      assertThat(guard.returning(handle.slot)).isNull();
    }
    faultIn = "held";
    borrow();
    giveBack();
  }

  @Override
  public String name(Object pool) {
    return "busy";
  }

  @Override
  public int size(Object pool) {
    return 2;
  }

  @Override
  public SQLException rejected(Object pool, Rejection rejection) {
    return new SQLException(rejection.getMessage());
  }

  @Override
  public void lent(Object pool, Object handle, Ticket ticket) {
    guard.lend(slotOf(handle), ticket);
  }

  @Override
  public Object slotOf(Object handle) {
    pass("slotOf");
    return ((Handle) handle).slot;
  }

  @Override
  public long stampOf(Object slot) {
    return 0;
  }

  @Override
  public Recovery recovery(Object slot, long stamp) {
    return () -> recovered.add(slot);
  }

  @Override
  public void waited(long nanos) {
    pass("waited");
    times.add(nanos);
  }

  @Override
  public void held(long nanos) {
    pass("held");
    times.add(nanos);
  }

  private Object borrow() throws Exception {
    return guard.tryLoan(pool).exit(handle, null);
  }

  private Object giveBack() throws Exception {
    return guard.returning(handle.slot).exit(null, null);
  }

  private void pass(String step) {
    if (step.equals(faultIn)) {
      throw new OutOfMemoryError("planted");
    }
  }

  private static void inAnotherThread(Callable<Object> action) throws Exception {
    FutureTask<Object> task = new FutureTask<>(action);
    new Thread(task).start();
    task.get(30, TimeUnit.SECONDS);
  }
}
