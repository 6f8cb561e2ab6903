package app.pools;

import app.pools.Waiters.Worker;
import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import java.sql.Connection;
import java.util.concurrent.atomic.AtomicLong;

/** Reads HikariCP's acquire timer, and suspends a pool that has a line. */
public final class HikariControls implements IMetricsTracker {
  private final AtomicLong lastAcquireMillis = new AtomicLong();

  public static void main(String[] args) throws Exception {
    new HikariControls().time();
    suspend();
  }

  @Override
  public void recordConnectionAcquiredNanos(long nanos) {
    lastAcquireMillis.set(nanos / 1_000_000);
  }

  private void time() throws Exception {
    try (HikariDataSource pool = open(Waiters.PATIENT)) {
      Waiters.keepWaiting(pool, () -> {});
      Program.figure("served.timer", lastAcquireMillis.getAndSet(0));
    }
    try (HikariDataSource pool = open(Waiters.WAIT);
        Connection unused = Waiters.hold(pool)) {
      Waiters.borrow("refused", pool).join();
      Program.figure("refused.timer", lastAcquireMillis);
    }
  }

  private static void suspend() throws Exception {
    try (HikariDataSource pool = new HikariControls().open(Waiters.PATIENT)) {
      Connection held = pool.getConnection();
      HikariPoolMXBean controls = pool.getHikariPoolMXBean();
      Worker first = Waiters.borrow("first", pool);
      Worker second = Waiters.borrow("second", pool);
      Thread operator = Tasks.startAndPark("suspended", controls::suspendPool);
      Program.figure("awaitsTheLine", operator.isAlive());
      held.close();
      first.join();
      second.join();
      operator.join();
      controls.resumePool();

      held = pool.getConnection();
      controls.suspendPool();
      Worker late = Waiters.borrow("late", pool);
      Program.figure("pending", controls.getThreadsAwaitingConnection());
      System.setProperty("com.zaxxer.hikari.throwIfSuspended", "true");
      Waiters.borrow("impatient", pool).join();
      held.close();
      Program.figure("active", controls.getActiveConnections());
      controls.resumePool();
      late.join();
      controls.suspendPool(); // It would hang if a borrower had kept the lock.
    }
  }

  private HikariDataSource open(int timeoutMillis) {
    HikariDataSource pool = new HikariPools().open(1, timeoutMillis);
    pool.setAllowPoolSuspension(true);
    pool.setMetricsTrackerFactory((name, statistics) -> this);
    return pool;
  }
}
