package dev.sluice.fleet;

import bench.app.VirtualThreads;
import dev.sluice.alert.Alerts;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.OpenFiles;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Permit;
import dev.sluice.gate.Waiter;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Settings;
import dev.sluice.support.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Many members in one JVM, each with the agent's own gate, lease and connection, on a virtual
 * thread. Only their calls are pretended. A tenth of the members are busy, and the rest have one
 * caller each. It is in the agent's package so that the agent need make none of that public.
 */
public final class SimulatedFleet implements AutoCloseable {
  private static final int PERMITS_PER_MEMBER = 5;
  private static final int GROUPS = 10;
  private static final int BUSY_CALLERS = 60;
  private static final int FAIR_BUSY_SHARE = GROUPS * PERMITS_PER_MEMBER - (GROUPS - 1);
  private static final int SAMPLES_PER_CALL = 4;

  private final Settings settings;
  private final List<Member> members = new ArrayList<>();
  private final AtomicInteger inUse = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();
  private final FutureTask<Boolean> running;
  private volatile int busyGroup;
  private volatile boolean stopped;

  public SimulatedFleet(String url, int size) {
    settings =
        Settings.of(
            "jdbc.limit=100,jdbc.fleet-limit=" + size * PERMITS_PER_MEMBER + ",fleet.url=" + url);
    while (members.size() < size) {
      members.add(new Member(members.size()));
    }
    AtomicInteger next = new AtomicInteger();
    List<Member> all = members;
    running =
        new FutureTask<>(
            () -> {
              VirtualThreads.runAll(size, () -> all.get(next.getAndIncrement()).run());
              return true;
            });
    new Thread(running).start();
  }

  public int limit() {
    return members.size() * PERMITS_PER_MEMBER;
  }

  public int peak() {
    return peak.get();
  }

  /** Makes another tenth of the members the busy ones. */
  public void shiftDemand() {
    busyGroup = (busyGroup + 1) % GROUPS;
  }

  /** Whether every busy member has nine tenths of its fair share, and every other one a permit. */
  public boolean isBalanced() {
    return members.stream()
        .allMatch(m -> m.database.gate().limit() >= (m.isBusy() ? FAIR_BUSY_SHARE * 0.9 : 1));
  }

  @Override
  public void close() throws ExecutionException {
    stopped = true;
    try {
      running.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Member {
    private final int number;
    private final Resources resources =
        new Resources(
            settings, Clock.SYSTEM, new Alerts(Clock.SYSTEM, alert -> {}), OpenFiles::new);
    private final Resource database = resources.call(Kind.JDBC, "jdbc:shared").resource();
    private final List<Call> calls = new ArrayList<>();

    Member(int number) {
      this.number = number;
    }

    boolean isBusy() {
      return number % GROUPS == busyGroup;
    }

    boolean run() {
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(Clock.SECOND));
      try (Redis redis = new Redis(Objects.requireNonNull(settings.fleetUrl()))) {
        Membership membership = new Membership(resources, new Ledger(redis), "member" + number);
        membership.review(database);
        for (int step = 0; !stopped; step++) {
          call(step % SAMPLES_PER_CALL == 0);
          if (membership.sample()) {
            membership.exchange();
          }
          LockSupport.parkNanos(Membership.SAMPLE_PERIOD);
        }
      }
      return true;
    }

    private void call(boolean callsEnd) {
      if (callsEnd) {
        List<Call> ending = calls.stream().filter(Call::isDecided).toList();
        calls.removeIf(Call::isDecided);
        ending.forEach(Call::end);
      }
      while (calls.size() < (isBusy() ? BUSY_CALLERS : 1)) {
        Call call = new Call();
        calls.add(call);
        database.gate().join(call, 0, Integer.MAX_VALUE);
      }
    }
  }

  private final class Call extends Waiter {
    Call() {
      super(0, Patience.ENDLESS, NO_DEADLINE, 0);
    }

    @Override
    protected void wake() {
      peak.accumulateAndGet(inUse.incrementAndGet(), Math::max);
    }

    void end() {
      Permit permit = Objects.requireNonNull(permit());
      inUse.decrementAndGet();
      permit.release();
    }
  }
}
