package dev.sluice.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Settings;
import dev.sluice.support.TestClock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShortageTest implements Admission.Callback {
  private final TestClock clock = new TestClock();
  private final TestDescriptors descriptors = new TestDescriptors();
  private final List<Alert> alerts = new ArrayList<>();
  private final Resources resources =
      new Resources(Settings.of(""), clock, new Alerts(clock, alerts::add), () -> descriptors);
  private final Watch watch = new Watch(resources, Runnable::run, new TestGarbage());
  private int evictions;

  @Test
  void idleSocketsThatPileUpAgainUnseenAreClosedBeforeAnyCallIsLetThrough() {
    int few = descriptors.open;
    resources
        .evictors()
        .add(
            () -> {
              evictions++;
              descriptors.open = few;
            });
    for (int shortage = 1; shortage <= 2; shortage++) {
      Ticket waiter = waitForADescriptor();
      for (int look = 0; look < 60 && evictions < shortage; look++) {
        look();
      }
      assertThat(evictions).isEqualTo(shortage);
      assertThat(alerts).as("no giving up").isEmpty();
      waiter.close();
      clock.advanceMillis(15);
      resources.budget().refresh();
      look();
    }
  }

  @Override
  public void admitted(long waitedNanos) {}

  @Override
  public void rejected(Rejection rejection) {}

  private Ticket waitForADescriptor() {
    descriptors.open = resources.budget().mark();
    clock.advanceMillis(15);
    Ticket ticket = resources.ticket(Kind.HTTP, "http://shop:80");
    assertThat(ticket.tryAdmit(Terms.DEFAULT)).isFalse();
    ticket.admitLater(Terms.DEFAULT, this);
    return ticket;
  }

  private void look() {
    clock.advanceMillis(15);
    watch.inspect();
  }
}
