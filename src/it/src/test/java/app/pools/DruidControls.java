package app.pools;

import app.pools.Waiters.Worker;
import app.support.Program;
import com.alibaba.druid.pool.DruidDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

/** Has Druid retry while it connects, reads its wait statistics, and gives it a fatal error. */
@SuppressWarnings("serial")
public final class DruidControls extends DruidDataSource {
  private final CompletableFuture<Void> mayConnect = new CompletableFuture<>();

  public static void main(String[] args) throws Exception {
    try (DruidControls pool = new DruidControls()) {
      pool.setUrl(System.getProperty("database"));
      pool.setMaxActive(1);
      pool.setTestWhileIdle(false);
      pool.setMaxWait(Waiters.WAIT);
      pool.setNotFullTimeoutRetryCount(1000);
      pool.init();
      Worker first = Waiters.borrow("first", pool);
      Worker second = Waiters.borrow("second", pool);
      Thread.sleep(2 * Waiters.WAIT);
      Program.figure("retrying", !first.end().isDone() && !second.end().isDone());
      pool.mayConnect.complete(null);
      first.join();
      second.join();

      pool.setMaxWait(Waiters.PATIENT);
      long waits = pool.getNotEmptyWaitCount();
      long millis = pool.getNotEmptyWaitMillis();
      Waiters.keepWaiting(pool, () -> {});
      Program.figure("waits", pool.getNotEmptyWaitCount() - waits);
      Program.figure("served.timer", pool.getNotEmptyWaitMillis() - millis);

      try (Connection unused = pool.getConnection()) {
        pool.setOnFatalErrorMaxActive(1);
        pool.onFatalError = true;
        Waiters.borrow("fatal", pool).join();
      }
    }
  }

  @Override
  public PhysicalConnectionInfo createPhysicalConnection() throws SQLException {
    mayConnect.join();
    return super.createPhysicalConnection();
  }
}
