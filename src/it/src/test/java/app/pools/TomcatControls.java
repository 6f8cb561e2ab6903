package app.pools;

import app.contract.TomcatJdbcClient;
import app.support.Program;
import java.sql.Connection;
import org.apache.tomcat.jdbc.pool.DataSource;

/** Listens for an empty pool, and asks for interrupts to be passed on. */
public final class TomcatControls {
  private TomcatControls() {}

  public static void main(String[] args) throws Exception {
    DataSource pool = new TomcatJdbcClient().open(1, Waiters.WAIT);
    pool.setPropagateInterruptState(true);
    try (Connection unused = pool.getConnection()) {
      pool.getPool()
          .getJmxPool()
          .addListener((notice, none) -> Program.figure("notice", notice.getType()));
      Waiters.borrow("refused", pool).join();

      pool.setMaxWait(Waiters.PATIENT);
      Waiters.Worker waiter = Waiters.borrow("interrupted", pool);
      waiter.thread().interrupt();
      waiter.join();
    }
    pool.close();
  }
}
