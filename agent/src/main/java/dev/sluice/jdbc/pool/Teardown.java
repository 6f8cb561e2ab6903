package dev.sluice.jdbc.pool;

import dev.sluice.resource.Recovery;
import dev.sluice.support.Background;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Ends a leaked connection's transaction without committing it. */
final class Teardown {
  private static final long LONGEST_STEP_MILLIS = 500;

  private Teardown() {}

  /** How a pool is made to drop a slot, so that no later borrower gets it. */
  interface Disposal {
    void run() throws Exception;
  }

  /** The recovery of a slot. Neither argument may lead to the application's handle. */
  static Recovery of(Connection physical, Disposal disposal) {
    return new Recovery() {
      @Override
      public void reclaim() throws Exception {
        rollBackAndAbort(physical);
        disposal.run();
      }

      @Override
      public boolean isDestructive() {
        return true;
      }
    };
  }

  /**
   * Rolls back, since some drivers commit on {@code close()} and some ignore {@code abort}; then
   * aborts, since the rollback may have failed or hung. The caller must go on to destroy the
   * connection, and never recycle it.
   */
  static void rollBackAndAbort(Connection physical) throws InterruptedException {
    attempt(
        () -> {
          if (!physical.getAutoCommit()) {
            physical.rollback();
          }
        });
    attempt(() -> physical.abort(Runnable::run));
  }

  /** Waits only so long: a step that hangs is left to its thread. */
  private static void attempt(Step step) throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    Runnable task =
        () -> {
          try {
            step.run();
          } catch (SQLException | RuntimeException | AbstractMethodError brokenOrUnsupported) {
            // The next step, and in the end closing the session, discards the transaction.
          } finally {
            done.countDown();
          }
        };
    try {
      Background.isolate(task);
    } catch (RuntimeException | Error noThread) {
      task.run(); // Giving up would leave the slot out, and its transaction open, for good.
    }
    boolean unused = done.await(LONGEST_STEP_MILLIS, TimeUnit.MILLISECONDS);
  }

  private interface Step {
    void run() throws SQLException;
  }
}
