package dev.sluice.fleet;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Alerts;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Waiter;
import dev.sluice.settings.Settings;
import dev.sluice.support.Clock;
import dev.sluice.support.TestClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A fleet on one thread and one clock: real gates, leases and script, and callers in a loop. */
final class Simulation {
  private static final long STEP_MILLIS = Membership.SAMPLE_PERIOD / Clock.MILLISECOND;

  final TestClock clock = new TestClock();
  final LuaServer server = new LuaServer(clock);
  final List<Node> nodes = new ArrayList<>();

  /** The most permits that were in use together, at any step. */
  int peak;

  private int started;

  static Settings settings(String more) {
    return Settings.of("fleet.url=redis://ledger," + more);
  }

  Node join(int limit, int callers) {
    return join("jdbc.fleet-limit=" + limit, callers);
  }

  Node join(String settings, int callers) {
    return join(settings, callers, "jdbc:test://db/shop");
  }

  Node join(String settings, int callers, String database) {
    Node node = new Node(settings(settings), callers, database);
    nodes.add(node);
    return node;
  }

  /** Runs until shares have followed demand. */
  void settle() {
    run(4500);
  }

  void run(long millis) {
    for (long passed = 0; passed < millis; passed += STEP_MILLIS) {
      clock.advanceMillis(STEP_MILLIS);
      for (Node node : nodes) {
        node.step();
        peak = Math.max(peak, inUse());
      }
    }
  }

  /** Returns the milliseconds that it took. */
  long until(BooleanSupplier condition) {
    long millis = 0;
    for (; !condition.getAsBoolean(); millis += STEP_MILLIS) {
      if (millis > 60_000) {
        throw new AssertionError("Never happened; the shares are " + shares());
      }
      run(STEP_MILLIS);
    }
    return millis;
  }

  int inUse() {
    return nodes.stream().mapToInt(node -> node.pool.gate().active()).sum();
  }

  List<Integer> shares() {
    return nodes.stream().map(Node::share).toList();
  }

  /** One process with one pool. */
  final class Node {
    final List<Alert> alerts = new ArrayList<>();
    final Resources resources;
    final Membership membership;
    final Resource pool;
    private final List<Call> calls = new ArrayList<>();
    private final String database;
    int callers;
    long callMillis = 50;
    Patience patience = Patience.ENDLESS;
    int served;
    int failed;
    int roundTrips;
    boolean cutOff;
    boolean hangs;
    boolean released;
    boolean losesAnswers;
    Runnable whileAnswering = () -> {};

    private Node(Settings settings, int callers, String database) {
      this.callers = callers;
      this.database = database;
      resources =
          new Resources(settings, clock, new Alerts(clock, alerts::add), TestDescriptors::new);
      membership = new Membership(resources, new Ledger(this::send), "node" + ++started);
      pool = addPool("orders", 1000);
    }

    Resource addPool(String name, int size) {
      Resource added = resources.addPool(name, database, () -> size);
      membership.review(added);
      return added;
    }

    int share() {
      return pool.gate().limit();
    }

    void reload(String settings) {
      resources.apply(settings(settings));
      resources.all().forEach(membership::review);
    }

    void kill() {
      nodes.remove(this);
    }

    void exit() {
      membership.exit();
      membership.exchange();
      kill();
    }

    private List<?> send(List<String> keys, List<String> arguments) throws Unreachable {
      roundTrips++;
      List<?> answer =
          cutOff
              ? null
              : released ? server.runAsReleased(keys, arguments) : server.run(keys, arguments);
      whileAnswering.run();
      if (answer == null || losesAnswers) {
        throw new Unreachable("the connection failed", false);
      }
      return answer;
    }

    private void step() {
      calls.removeIf(Call::ends);
      while (calls.size() < callers) {
        Call call = new Call(this);
        calls.add(call);
        pool.gate().join(call, 0, Integer.MAX_VALUE);
      }
      pool.gate().tick(clock.now());
      if (membership.sample() && !hangs) {
        membership.exchange();
      }
    }
  }

  private final class Call extends Waiter {
    private final Node node;
    private long startedAt;

    Call(Node node) {
      super(clock.now(), node.patience, NO_DEADLINE, 0);
      this.node = node;
    }

    @Override
    protected void wake() {
      startedAt = clock.now();
    }

    boolean ends() {
      if (refusal() != null) {
        node.failed++;
        return true;
      }
      if (permit() == null) {
        if (node.callers == 0) {
          node.pool.gate().cancel(this);
        }
        return node.callers == 0;
      }
      if (clock.now() - startedAt < node.callMillis * Clock.MILLISECOND) {
        return false;
      }
      node.served++;
      node.pool.gate().noteSuccess();
      return permit().release();
    }
  }
}
