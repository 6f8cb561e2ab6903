package dev.sluice.call;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Settings;
import dev.sluice.support.TestClock;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Listeners stand for any code that can fail between taking a permit and giving it back. */
class CallFaultsTest implements Timings, Admission.Callback {
  private final TestClock clock = new TestClock();
  private final Resources resources =
      new Resources(
          Settings.of("http.limit=1"), clock, new Alerts(clock, alert -> {}), TestDescriptors::new);
  private final CompletableFuture<Long> admitted = new CompletableFuture<>();
  private volatile boolean failOnOpening;
  private volatile boolean failOnClosing;

  @BeforeEach
  void listen() {
    resources.addListener(resource -> resource.timeWith(this));
  }

  @AfterEach
  void everyPermitIsHome() {
    Resource resource = resources.all().iterator().next();
    assertThat(resource.holders()).isEmpty();
    assertThat(resource.waiting()).isZero();
    assertThat(resource.gate().active()).isZero();
    assertThat(resources.budget().calls()).isZero();
    assertThat(resources.budget().promised()).isZero();
  }

  @Test
  void aFaultWhileOpeningClosesTheCall() {
    failOnOpening = true;
    assertThatThrownBy(() -> call().admit(Conditions.DEFAULT)).isInstanceOf(OutOfMemoryError.class);
    assertThatThrownBy(() -> call().tryAdmit(Conditions.DEFAULT))
        .isInstanceOf(OutOfMemoryError.class);
  }

  @Test
  void aFaultWhileClosingReachesNobody() throws Exception {
    failOnClosing = true;
    Call call = call();
    call.admit(Conditions.DEFAULT);
    call.whenClosed(() -> failIf(true));
    assertThat(call.close()).isTrue();
  }

  @Test
  void aFaultAfterAnAsynchronousWaitLetsTheCallThrough() throws Exception {
    Call holder = call();
    holder.admit(Conditions.DEFAULT);
    call().admitLater(Conditions.DEFAULT, this);

    failOnOpening = true;
    holder.succeed();
    assertThat(admitted.get(30, SECONDS)).isZero();
  }

  @Test
  void aFailingListenerDoesNotUnguardTheFirstCall() throws Exception {
    resources.addListener(resource -> failIf(true));
    Call call = call();
    call.admit(Conditions.DEFAULT);
    assertThat(call.resource().gate().active()).isOne();
    call.close();
  }

  @Override
  public void waited(long nanos) {
    failIf(failOnOpening);
  }

  @Override
  public void held(long nanos) {
    failIf(failOnClosing);
  }

  @Override
  public void admitted(long waitedNanos) {
    admitted.complete(waitedNanos);
  }

  @Override
  public void rejected(Rejection rejection) {
    admitted.completeExceptionally(rejection);
  }

  private Call call() {
    return resources.call(Kind.HTTP, "http://shop:80");
  }

  private static void failIf(boolean condition) {
    if (condition) {
      throw new OutOfMemoryError("planted");
    }
  }
}
