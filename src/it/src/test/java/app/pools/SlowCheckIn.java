package app.pools;

import app.contract.C3p0Client;
import app.support.Program;
import app.support.Tasks;
import com.mchange.v2.c3p0.AbstractConnectionCustomizer;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;

/** Borrows from c3p0 while its only connection is still being checked in. */
public final class SlowCheckIn extends AbstractConnectionCustomizer {
  private static final CountDownLatch finish = new CountDownLatch(1);

  public static void main(String[] args) throws Exception {
    try (ComboPooledDataSource pool = new C3p0Client().open(1, 0)) {
      pool.setConnectionCustomizerClassName(SlowCheckIn.class.getName());
      pool.getConnection().close();
      Tasks.attempt("during", pool::getConnection);
      finish.countDown();
      Program.waitUntil(() -> lends(pool));
    }
  }

  @Override
  public void onCheckIn(Connection connection, String token) throws InterruptedException {
    finish.await();
  }

  private static boolean lends(ComboPooledDataSource pool) {
    try (Connection unused = pool.getConnection()) {
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }
}
