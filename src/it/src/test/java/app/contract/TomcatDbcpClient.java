package app.contract;

import java.sql.Connection;
import java.time.Duration;
import org.apache.tomcat.dbcp.dbcp2.BasicDataSource;

/** Tomcat's relocated copy of DBCP 2. */
public final class TomcatDbcpClient extends PoolClient<BasicDataSource> {
  @Override
  public BasicDataSource open(int size, int timeoutMillis) throws Exception {
    var pool = new BasicDataSource();
    pool.setMaxWait(Duration.ofMillis(timeoutMillis));
    pool.setMaxTotal(size);
    pool.setPoolPreparedStatements(true);
    pool.setUrl(URL);
    return pool;
  }

  @Override
  public void resize(BasicDataSource pool, int size) {
    pool.setMaxTotal(size);
  }

  @Override
  public void takeBack(BasicDataSource pool, Connection borrowed) throws Exception {
    Thread.sleep(50); // Past the timeout, which is only looked at when a borrower arrives.
    pool.getConnection().close();
  }

  @Override
  public BasicDataSource openForTakingBack(int timeoutMillis) throws Exception {
    BasicDataSource pool = open(1, timeoutMillis);
    pool.setRemoveAbandonedOnBorrow(true);
    pool.setRemoveAbandonedTimeout(Duration.ofMillis(10));
    return pool;
  }
}
