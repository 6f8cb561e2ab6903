package dev.sluice.alert;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class OutletTest {
  private final BlockingQueue<String> taken = new LinkedBlockingQueue<>();

  @Test
  void aStuckDestinationBlocksNobodyAndItsOverflowIsCounted() throws Exception {
    Semaphore stuck = new Semaphore(0);
    Outlet outlet =
        new Outlet(
            "test",
            2,
            alert -> {
              taken.add(alert.message() + " on " + Thread.currentThread().getName());
              stuck.acquire();
              return true;
            });
    outlet.accept(alert("a"));
    assertThat(taken.take()).isEqualTo("a on sluice-test");

    List.of("b", "c", "d", "e", "f").forEach(message -> outlet.accept(alert(message)));
    stuck.release(3);

    assertThat(outlet.dropped()).isEqualTo(3);
    assertThat(List.of(taken.take(), taken.take()))
        .containsExactly("b on sluice-test", "c on sluice-test");
  }

  @Test
  void aFailedOrInterruptedDeliveryIsCountedAndTheNextGoesOut() throws Exception {
    Outlet outlet =
        new Outlet(
            "test",
            10,
            alert -> {
              if (alert.message().equals("interrupted")) {
                throw new InterruptedException();
              }
              return alert.message().equals("fine") && taken.add("fine");
            });

    List.of("refused", "interrupted", "fine").forEach(message -> outlet.accept(alert(message)));

    assertThat(taken.take()).isEqualTo("fine");
    assertThat(outlet.dropped()).isEqualTo(2);
  }

  private static Alert alert(String message) {
    return new Alert(Instant.EPOCH, Alert.Kind.HELD, "r", message, 1, null, List.of(), List.of());
  }
}
