package app.pools;

import app.pools.Waiters.Worker;
import app.support.Program;
import com.mchange.v2.c3p0.DataSources;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;

/** Three borrowers wait, with no timeout, until c3p0 gives up connecting. */
public final class C3p0Controls {
  private C3p0Controls() {}

  public static void main(String[] args) throws Exception {
    Semaphore refusals = new Semaphore(0);
    DataSource database =
        (DataSource)
            Proxy.newProxyInstance(
                C3p0Controls.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (proxy, method, arguments) ->
                    switch (method.getName()) {
                      case "getConnection" -> {
                        refusals.acquireUninterruptibly();
                        throw new SQLException("refused");
                      }
                      case "hashCode" -> 0;
                      case "equals" -> false;
                      default -> null;
                    });
    DataSource pool =
        DataSources.pooledDataSource(
            database,
            Map.of(
                "minPoolSize",
                0,
                "initialPoolSize",
                0,
                "maxPoolSize",
                1,
                "acquireRetryAttempts",
                1,
                "acquireRetryDelay",
                1));
    Worker first = Waiters.start("first", pool::getConnection);
    Program.waitUntil(refusals::hasQueuedThreads);
    List<Worker> all =
        List.of(first, Waiters.borrow("second", pool), Waiters.borrow("third", pool));
    refusals.release(2); // The attempt and its retry.
    for (Worker worker : all) {
      worker.join();
    }
    System.exit(0);
  }
}
