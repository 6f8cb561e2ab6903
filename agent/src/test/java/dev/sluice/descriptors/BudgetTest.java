package dev.sluice.descriptors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.gate.Permit;
import dev.sluice.settings.Policy;
import dev.sluice.support.TestClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest {
  private final TestDescriptors process = new TestDescriptors();
  private final TestClock clock = new TestClock();
  private final Budget budget = new Budget(process, clock, Policy.AUTO);

  @Test
  void leavesHeadroomAndGivesNoResourceAllTheRest() {
    assertThat(budget.mark()).isEqualTo(224);
    assertThat(budget.share()).isBetween(140, 150);
  }

  @Test
  void countsPromisedDescriptorsBeforeTheyAreOpen() {
    assertThat(reserveUntilRefused()).isEqualTo(200);
  }

  @Test
  void anOpenSocketIsCountedOnce() {
    assertThat(connectUntilRefused(true)).isEqualTo(200);
    assertThat(budget.uncovered()).isEqualTo(24);
  }

  @ParameterizedTest
  @ValueSource(ints = {1047, 1048, 1049, 1111, 1112, 1113, 5000})
  void ampleRoomIsFilledExactlyToTheMark(int mark) {
    process.limit = 8192;
    budget.setMark(mark);

    assertThat(connectUntilRefused(true)).isEqualTo(mark - 24);
  }

  @Test
  void socketsOpenedWithAmpleRoomCountAgainstALaterBurst() {
    process.limit = 8192;
    budget.setMark(5024);
    for (int i = 0; i < 50; i++) {
      budget.connected(budget.tryReserve());
    }

    assertThat(reserveUntilRefused()).isEqualTo(4950);
  }

  @Test
  void withAmpleRoomTheShareStillFollowsIdleSockets() {
    process.limit = 8192;
    budget.setMark(8000);
    for (int i = 0; i < 4000; i++) {
      Permit reserved = budget.tryReserve();
      budget.callStarted();
      budget.connected(reserved);
      budget.callEnded();
    }

    assertThat(budget.calls()).isZero();
    assertThat(budget.share()).isBetween(2800, 3000);
  }

  @Test
  void followsTheApplicationsOwnFiles() {
    process.open = 204;
    clock.advanceMillis(1);

    assertThat(connectUntilRefused(true)).isEqualTo(20);
    assertThat(budget.share()).isEqualTo(15);
  }

  @Test
  void withoutACountItGoesByItsOwnCalls() {
    process.open = DescriptorSource.UNKNOWN;
    clock.advanceMillis(1);

    assertThat(connectUntilRefused(false)).isEqualTo(224);
    budget.callEnded();
    clock.advanceMillis(1);
    assertThat(budget.tryReserve()).isNotNull();
  }

  @Test
  void withoutRoomItCanLetCallsThroughOneAtATime() {
    process.open = 230;
    clock.advanceMillis(1);
    assertThat(budget.tryReserve()).isNull();

    budget.allowWithoutRoom(1);
    assertThat(connectUntilRefused(true)).isEqualTo(1);
    budget.callEnded();
    assertThat(connectUntilRefused(true)).isEqualTo(1);
  }

  @Test
  void aSetMarkIsNeverAboveTheRealLimit() {
    budget.setMark(100);
    assertThat(budget.mark()).isEqualTo(100);
    budget.setMark(1000);
    assertThat(budget.mark()).isEqualTo(256);
  }

  private int reserveUntilRefused() {
    int granted = 0;
    while (budget.tryReserve() != null) {
      granted++;
    }
    return granted;
  }

  private int connectUntilRefused(boolean counted) {
    int before = process.open;
    int calls = 0;
    for (Permit reserved; calls < 10_000 && (reserved = budget.tryReserve()) != null; calls++) {
      budget.callStarted();
      process.open = counted ? before + calls + 1 : before;
      budget.connected(reserved);
      clock.advanceMillis(1);
    }
    return calls;
  }
}
