package dev.sluice.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class DispatchersTest {
  @Test
  void noTaskIsLostWhileThreadsComeAndGo() throws Exception {
    Dispatchers dispatchers = new Dispatchers("test", 1, 1);
    Semaphore done = new Semaphore(0);
    for (int i = 0; i < 500; i++) {
      dispatchers.execute(done::release);
      assertThat(done.tryAcquire(30, SECONDS)).as("task " + i).isTrue();
    }
  }

  @Test
  void aStuckTaskHoldsUpOnlyItsOwnThread() throws Exception {
    Dispatchers dispatchers = new Dispatchers("test", 2, Clock.SECOND);
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    CountDownLatch other = new CountDownLatch(1);
    dispatchers.execute(stuck::join);
    dispatchers.execute(other::countDown);
    assertThat(other.await(30, SECONDS)).isTrue();
    stuck.complete(null);
  }
}
