package app.pools;

import app.support.Program;
import app.support.Tasks;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import org.h2.jdbcx.JdbcConnectionPool;
import org.h2.jdbcx.JdbcDataSource;

/** Pools that have no adapter. Each is used at its full size. */
public final class UnknownPools {
  public static void main(String[] args) throws Exception {
    Program.serve(new UnknownPools());
  }

  public void h2(String url, String user, String password, int size, int tasks) throws Exception {
    JdbcDataSource source = new JdbcDataSource();
    source.setURL(url);
    source.setUser(user);
    source.setPassword(password);
    JdbcConnectionPool pool = JdbcConnectionPool.create(source);
    pool.setMaxConnections(size);
    CountDownLatch allOut = new CountDownLatch(size);
    Tasks.burst(
        tasks,
        () -> {
          try (Connection connection = pool.getConnection()) {
            work(connection, allOut);
          }
        });
    System.gc();
    pool.getConnection().close();
    pool.dispose();
  }

  public void homeMade(String url, int size, int tasks) throws Exception {
    BlockingQueue<Connection> idle = new ArrayBlockingQueue<>(size);
    Tasks.burst(size, () -> idle.add(DriverManager.getConnection(url)));
    CountDownLatch allOut = new CountDownLatch(size);
    Tasks.burst(
        tasks,
        () -> {
          Connection connection = idle.take();
          work(connection, allOut);
          idle.add(connection);
        });
    for (Connection connection : idle) {
      connection.close();
    }
  }

  private static void work(Connection connection, CountDownLatch allOut) throws Exception {
    allOut.countDown();
    allOut.await();
    connection.createStatement().execute("SELECT 1");
  }
}
