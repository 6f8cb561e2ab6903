package dev.sluice.it.twin;

import app.twin.Workload;
import dev.sluice.it.twin.Judge.Finding;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A JVM without the agent and one with it. They run at once, so both meet the same machine. */
final class Twins implements AutoCloseable {
  private final int jdk;
  private Host bare;
  private Host guarded;

  Twins(int jdk) {
    this.jdk = jdk;
  }

  Verdict run(long seed) throws IOException, SQLException, ClassNotFoundException {
    Workload workload = Generator.workload(seed);
    bare = bare == null ? new Host(jdk, false) : bare;
    guarded = guarded == null ? new Host(jdk, true) : guarded;
    List<Outcome> outcomes;
    try {
      outcomes = runTogether(workload, List.of(bare, guarded));
    } catch (AssertionError crashOrHang) {
      discardBare();
      discardGuarded();
      return new Verdict(seed, "a JVM ended or hung", "    " + crashOrHang.getMessage());
    }
    Set<Finding> findings = Judge.compare(workload, outcomes.get(0), outcomes.get(1));
    if (findings.contains(Finding.UNSOUND_WORKLOAD)) {
      discardBare();
    }
    if (!findings.isEmpty() || outcomes.get(1).couldHideTheNext()) {
      discardGuarded();
    }
    return new Verdict(
        seed,
        findings.isEmpty() ? "" : findings.toString(),
        "    bare:    %s%n    guarded: %s".formatted(outcomes.get(0), outcomes.get(1)));
  }

  @Override
  public void close() throws SQLException {
    try (Host first = bare;
        Host second = guarded) {
      bare = null;
      guarded = null;
    }
  }

  private static List<Outcome> runTogether(Workload workload, List<Host> hosts)
      throws IOException, SQLException, ClassNotFoundException {
    for (Host host : hosts) {
      host.prepare(workload);
    }
    for (Host host : hosts) {
      host.awaitPrepared();
    }
    for (Host host : hosts) {
      host.run();
    }
    for (Host host : hosts) {
      host.awaitRun();
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (Host host : hosts) {
      outcomes.add(host.awaitOutcome());
    }
    return outcomes;
  }

  private void discardBare() throws SQLException {
    bare.discard();
    bare = null;
  }

  private void discardGuarded() throws SQLException {
    guarded.discard();
    guarded = null;
  }
}
