package app.pools;

import app.support.Program;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.pool2.impl.GenericObjectPool;

/** Reads DBCP's wait statistics, turns its waiting off, and closes the pool beneath it. */
@SuppressWarnings("deprecation") // The oldest version has no methods that take a Duration.
public final class DbcpControls extends BasicDataSource {
  public static void main(String[] args) throws Exception {
    try (DbcpControls source = new DbcpControls()) {
      source.setUrl(System.getProperty("database"));
      source.setMaxTotal(1);
      source.getConnection().close();
      GenericObjectPool<?> pool = source.getConnectionPool();
      Waiters.keepWaiting(source, () -> Program.figure("pending", pool.getNumWaiters()));
      Program.figure("served.timer", pool.getMaxBorrowWaitTimeMillis());

      Connection held = source.getConnection();
      pool.setBlockWhenExhausted(false);
      Waiters.start("exhausted", () -> failRepeatedly(source)).join();
      pool.setBlockWhenExhausted(true);

      Waiters.Worker waiter = Waiters.borrow("closed", source);
      pool.close();
      waiter.join();
      held.close();
    }
  }

  /** Any wait lasts a millisecond or more, so one quicker failure shows that there is none. */
  private static void failRepeatedly(BasicDataSource source) {
    long quickest = Long.MAX_VALUE;
    for (int i = 0; i < 500 && quickest >= 1_000_000; i++) {
      long start = System.nanoTime();
      try (Connection unused = source.getConnection()) {
        throw new IllegalStateException("the pool had a connection");
      } catch (SQLException expected) {
        quickest = Math.min(quickest, System.nanoTime() - start);
      }
    }
    Program.figure("quickest.millis", quickest / 1_000_000);
  }
}
