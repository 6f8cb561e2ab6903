package dev.sluice.descriptors;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.sluice.settings.Policy;
import dev.sluice.support.TestClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The mark is 224, so clients are many from 28, and wait where they would pass 240 descriptors. */
class CreationsTest {
  private final TestClock clock = new TestClock();
  private final TestDescriptors process = new TestDescriptors();
  private final Budget budget = new Budget(process, clock, Policy.AUTO);
  private final Owners owners = new Owners();
  private final Creations creations = new Creations(owners, clock);
  private final List<Object> clients = new ArrayList<>();
  private Thread creator;

  @Test
  void aFewClientsAreCreatedEvenAtTheMark() {
    open(3, 224);
    creations.begin(budget, true);
    assertThat(creations.waiting()).isZero();
  }

  @Test
  void manyAreCreatedAtOnceAsLongAsTheyFit() {
    for (int client = 0; client < 100; client++) {
      open(1, 24 + 2 * client);
      creations.onWait(() -> fail("a creation that fits was held back"));
      create();
    }
  }

  @Test
  void manyWaitUntilThereIsRoom() throws Exception {
    open(40, 240);
    FutureTask<Boolean> creation = startWaiting();

    process.open = 100;
    clock.advanceMillis(10);
    assertThat(creation.get(30, SECONDS)).isFalse();
  }

  @Test
  void aFutileWaitEndsAndIsNotRepeatedUntilThereHasBeenRoom() throws Exception {
    open(40, 240);
    FutureTask<Boolean> creation = startWaiting();
    clock.advanceMillis(3000);
    creation.get(30, SECONDS);
    create();

    open(0, 100);
    create();
    open(0, 240);
    creation = startWaiting();
    creator.interrupt();
    assertThat(creation.get(30, SECONDS)).as("the interrupt is still set").isTrue();
  }

  @Test
  void aCallThatNeverEndsDoesNotHoldItForEver() throws Exception {
    open(40, 240);
    budget.newAccount().overdraw(OpenSockets.NONE).connected();
    FutureTask<Boolean> creation = startWaiting();
    clock.advanceMillis(30_000);
    assertThat(creation.get(30, SECONDS)).isFalse();
  }

  @Test
  void ownersAreListedByLineUntilClosed() {
    open(3, 24);
    Object pool = new Object();
    owners.add(pool, "pool");
    owners.addInUse(pool, "other");
    owners.remove(clients.get(0));

    assertThat(owners.groups())
        .extracting(group -> group.describe().replaceAll(" at .*", ""))
        .containsExactly("2 clients created", "1 pool created");
    owners.remove(pool);
    assertThat(owners.open()).isEqualTo(clients.size() - 1);
  }

  private void open(int moreClients, int descriptors) {
    for (int i = 0; i < moreClients; i++) {
      clients.add(new Object());
      owners.add(clients.get(clients.size() - 1), "client");
    }
    process.open = descriptors;
    clock.advanceMillis(10);
  }

  private boolean create() {
    creations.begin(budget, true);
    creations.end(budget);
    return Thread.interrupted();
  }

  private FutureTask<Boolean> startWaiting() throws Exception {
    CompletableFuture<Void> waits = new CompletableFuture<>();
    creations.onWait(() -> waits.complete(null));
    FutureTask<Boolean> creation = new FutureTask<>(this::create);
    creator = new Thread(creation);
    creator.start();
    waits.get(30, SECONDS);
    while (creator.getState() != Thread.State.TIMED_WAITING) {
      assertThat(creation).isNotDone();
      Thread.onSpinWait();
    }
    return creation;
  }
}
