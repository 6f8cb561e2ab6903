package dev.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import bench.app.Pace;
import bench.app.PacedBorrows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A HikariCP borrow at a rate where each has its call site recorded and is timed. JMH cannot make
 * this measurement, since its loop is a flood.
 */
final class OrdinaryBorrows {
  private static final int JVMS_A_SIDE = 3;
  private static final int TURNS = 15;
  private static final int BORROWS_A_TURN = 100;
  private static final int SETTLING_BORROWS = 12_000;

  private OrdinaryBorrows() {}

  static List<Row> measure() throws IOException {
    Samples sluice = new Samples();
    Samples bare = new Samples();
    Samples own = new Samples();
    List<Borrower> borrowers = new ArrayList<>();
    try {
      for (int i = 0; i < JVMS_A_SIDE; i++) {
        borrowers.add(new Borrower(sluice, Programs.SLUICE, 0));
        borrowers.add(new Borrower(bare, Programs.BARE, 0));
        borrowers.add(new Borrower(own, Programs.BARE, 60_000));
      }
      settle(borrowers);
      for (int turn = 0; turn < TURNS; turn++) {
        for (Borrower borrower : borrowers) {
          borrower.begin(BORROWS_A_TURN);
          borrower.turns.add(borrower.awaitMeanNanos());
        }
      }
    } finally {
      borrowers.forEach(borrower -> borrower.process.destroy());
    }
    borrowers.forEach(borrower -> borrower.side.add(borrower.turns.median()));
    sluice.print("ns with the agent");
    bare.print("ns bare");
    own.print("ns with leak detection");
    String work = "HikariCP borrow and return, " + Pace.PER_SECOND + " a second";
    return List.of(
        new Row(work, "ns", sluice.median(), "its own leak detection", own.median(), 1),
        new Row(work, "ns", sluice.median(), "bare", bare.median(), Row.NO_GOAL));
  }

  /** An ordinary rate takes branches that the warming flood did not, so code is compiled again. */
  private static void settle(List<Borrower> borrowers) throws IOException {
    for (Borrower borrower : borrowers) {
      borrower.begin(BORROWS_A_TURN);
      borrower.awaitMeanNanos();
    }
    for (Borrower borrower : borrowers) {
      borrower.begin(SETTLING_BORROWS);
    }
    for (Borrower borrower : borrowers) {
      borrower.awaitMeanNanos();
    }
  }

  private static final class Borrower {
    private final Samples side;
    private final Samples turns = new Samples();
    private final Process process;

    /** Returns once the JVM is warm. */
    Borrower(Samples side, List<String> options, int leakDetectionThreshold) throws IOException {
      this.side = side;
      process =
          Programs.start(
              Programs.javaWithMeters(
                  options, PacedBorrows.class, String.valueOf(leakDetectionThreshold)));
      if (Boolean.parseBoolean(Programs.readLine(process)) != options.equals(Programs.SLUICE)) {
        process.destroy();
        throw new IOException("Sluice's meters belong in the JVMs with the agent, and only there");
      }
    }

    void begin(int borrows) throws IOException {
      process.outputWriter(UTF_8).append(borrows + "\n").flush();
    }

    double awaitMeanNanos() throws IOException {
      return Double.parseDouble(Programs.readLine(process));
    }
  }
}
