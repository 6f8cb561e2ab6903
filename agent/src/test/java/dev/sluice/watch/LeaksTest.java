package dev.sluice.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.gate.Refusal;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Settings;
import dev.sluice.support.Clock;
import dev.sluice.support.TestClock;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool of one, whose connection is this test. */
class LeaksTest implements Recovery, Executor {
  private final TestClock clock = new TestClock();
  private final List<Alert.Kind> alerts = new CopyOnWriteArrayList<>();
  private final Resources resources =
      new Resources(Settings.of(""), clock, new Alerts(clock, this::hear), TestDescriptors::new);
  private final Collector neverAsked = new Collector(resources, this, null);
  private final Leaks leaks = new Leaks(resources, neverAsked, new Backoff(), this);
  private final Resource pool = resources.addPool("orders", () -> 1);
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final List<String> touches = new ArrayList<>();
  private final List<Ticket> tickets = new ArrayList<>();
  private final Object handle = new Object();
  private boolean threadsCanStart = true;
  private boolean stillOut = true;
  private boolean canHoldLocks;
  private boolean holdsLock;
  private boolean seemsToHoldLock;

  @AfterEach
  void closeTickets() {
    tickets.forEach(Ticket::close);
  }

  @Test
  void leakIsReportedAtOnceAndRecoveredOnlyWhenACallWaits() throws Exception {
    Ticket ticket = drop();
    inspect();
    assertThat(alerts).containsExactly(Alert.Kind.LEAK);
    assertThat(touches).isEmpty();

    startWaiting();
    inspect();
    inspect();
    assertThat(touches).containsExactly("reclaim");
    assertThat(ticket.isClosed()).isTrue();
    assertThat(pool.usage().leaks()).isOne();
  }

  @Test
  void callThatWasRefusedWithoutWaitingWantedThePermitToo() throws Exception {
    drop();
    Rejection unused = pool.reject(Refusal.TIMEOUT, 0);
    inspect();
    assertThat(touches).containsExactly("reclaim");
  }

  @Test
  void recoveryIsTriedAgainAfterNoThreadCouldStart() throws Exception {
    canHoldLocks = true;
    threadsCanStart = false;
    Ticket ticket = drop();
    startWaiting();
    clock.advanceMillis(Dropped.ANSWER_WITHIN / Clock.MILLISECOND);
    inspect();
    assertThat(alerts).containsExactly(Alert.Kind.LEAK);
    assertThat(ticket.isOpen()).isTrue();

    threadsCanStart = true;
    inspect();
    assertThat(touches).containsExactly("ask", "reclaim");
    assertThat(ticket.isClosed()).isTrue();
  }

  @Test
  void livePartPutsOffTheProof() throws Exception {
    Object part = new Object();
    Ticket ticket = borrow();
    try {
      ticket.tether(part);
      leaks.handleCollected(ticket.proof());
      inspect();
    } finally {
      Reference.reachabilityFence(part);
    }
    assertThat(alerts).isEmpty();
    assertThat(touches).containsExactly("loosen");
  }

  @Test
  void missedReleaseIsNoLeakAndTouchesNothing() throws Exception {
    Ticket ticket = borrow();
    ticket.tether(handle);
    stillOut = false;
    leaks.handleCollected(ticket.proof());
    assertThat(ticket.isClosed()).isTrue();
    assertThat(alerts).isEmpty();
    assertThat(touches).isEmpty();
  }

  @Test
  void slotIsCheckedAgainJustBeforeItIsDestroyed() throws Exception {
    Ticket ticket = drop();
    startWaiting();
    leaks.inspect();
    stillOut = false;
    runTasks();
    assertThat(touches).isEmpty();
    assertThat(ticket.isClosed()).isTrue();
  }

  @Test
  void waiterGetsThePermitOfASlotThatThePoolHasBack() throws Exception {
    Ticket ticket = borrow();
    startWaiting();
    inspectEverySecond(3);
    stillOut = false;
    inspectEverySecond(1);
    assertThat(ticket.isOpen()).as("its release may be under way").isTrue();
    inspectEverySecond(1);
    assertThat(ticket.isClosed()).isTrue();
  }

  @Test
  void sessionThatHoldsALockIsAskedOnceAndKeepsItsPermit() throws Exception {
    canHoldLocks = true;
    holdsLock = true;
    Ticket ticket = drop();
    assertThat(touches).as("asked on the watch's thread").isEmpty();
    startWaiting();
    inspectEverySecond(10);
    assertThat(alerts).containsExactly(Alert.Kind.HELD);
    assertThat(touches).containsExactly("ask");
    assertThat(ticket.isOpen()).isTrue();
    assertThat(pool.usage().leaks()).isZero();
  }

  @Test
  void serversAnswerBeatsTheGuess() throws Exception {
    canHoldLocks = true;
    seemsToHoldLock = true;
    drop();
    startWaiting();
    inspectEverySecond(2);
    assertThat(alerts).containsExactly(Alert.Kind.LEAK);
    assertThat(touches).containsExactly("ask", "reclaim");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void guessStandsInForAServerThatHangs(boolean guess) throws Exception {
    canHoldLocks = true;
    seemsToHoldLock = guess;
    Ticket ticket = drop();
    startWaiting();
    tasks.remove();
    inspectEverySecond(4);
    assertThat(alerts).isEmpty();
    inspectEverySecond(1);
    assertThat(alerts).containsExactly(guess ? Alert.Kind.HELD : Alert.Kind.LEAK);
    assertThat(ticket.isOpen()).isEqualTo(guess);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode=observe", "jdbc.leak.reclaim=false"})
  void sessionIsNotEvenAskedUntilItMayBeRecovered(String setting) throws Exception {
    resources.apply(Settings.of(setting));
    canHoldLocks = true;
    holdsLock = true;
    Ticket ticket = drop();
    inspectEverySecond(10);
    assertThat(alerts).containsExactly(Alert.Kind.LEAK);
    assertThat(touches).isEmpty();

    resources.apply(Settings.of(""));
    startWaiting();
    inspectEverySecond(2);
    assertThat(touches).containsExactly("ask");
    assertThat(ticket.isOpen()).isTrue();
  }

  @Override
  public void execute(Runnable task) {
    if (!threadsCanStart) {
      throw new OutOfMemoryError("planted: unable to create native thread");
    }
    tasks.add(task);
  }

  @Override
  public void reclaim() {
    touches.add("reclaim");
  }

  @Override
  public void loosen() {
    touches.add("loosen");
  }

  @Override
  public boolean askIfHoldsLock() {
    touches.add("ask");
    return holdsLock;
  }

  @Override
  public boolean isDestructive() {
    return true;
  }

  @Override
  public boolean isStillOut() {
    return stillOut;
  }

  @Override
  public boolean canHoldLocks() {
    return canHoldLocks;
  }

  @Override
  public boolean seemsToHoldLock() {
    return seemsToHoldLock;
  }

  private void hear(Alert alert) {
    if (alert.kind() != Alert.Kind.SATURATED) {
      alerts.add(alert.kind());
    }
  }

  private Ticket newTicket() {
    Ticket ticket = pool.ticket(Caller.current());
    tickets.add(0, ticket); // Waiters are closed first.
    return ticket;
  }

  private Ticket borrow() throws Exception {
    Ticket ticket = newTicket();
    ticket.admit(Terms.DEFAULT);
    ticket.watch(handle, this);
    return ticket;
  }

  private Ticket drop() throws Exception {
    Ticket ticket = borrow();
    leaks.handleCollected(ticket.proof());
    return ticket;
  }

  private void startWaiting() {
    newTicket()
        .admitLater(
            Terms.DEFAULT,
            new Admission.Callback() {
              @Override
              public void admitted(long waitedNanos) {}

              @Override
              public void rejected(Rejection rejection) {}
            });
  }

  private void inspect() {
    leaks.inspect();
    runTasks();
  }

  private void inspectEverySecond(int seconds) {
    for (int i = 0; i < seconds; i++) {
      clock.advanceMillis(1000);
      inspect();
    }
  }

  private void runTasks() {
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
    }
  }
}
