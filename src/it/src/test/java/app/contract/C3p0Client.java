package app.contract;

import com.mchange.v2.c3p0.ComboPooledDataSource;
import java.sql.Connection;
import java.sql.SQLException;

public final class C3p0Client extends PoolClient<ComboPooledDataSource> {
  @Override
  public ComboPooledDataSource open(int size, int timeoutMillis) throws Exception {
    ComboPooledDataSource pool = new ComboPooledDataSource();
    pool.setJdbcUrl(URL);
    pool.setInitialPoolSize(1);
    pool.setMinPoolSize(1);
    pool.setMaxPoolSize(size);
    pool.setCheckoutTimeout(timeoutMillis);
    return pool;
  }

  @Override
  public void resize(ComboPooledDataSource pool, int size) {
    pool.setMaxPoolSize(size);
  }

  @Override
  public void takeBack(ComboPooledDataSource pool, Connection borrowed) throws Exception {
    // The pool's timer does it.
  }

  @Override
  public long waiting(ComboPooledDataSource pool) throws SQLException {
    return pool.getNumThreadsAwaitingCheckoutDefaultUser();
  }

  @Override
  public ComboPooledDataSource openForTakingBack(int timeoutMillis) throws Exception {
    ComboPooledDataSource pool = open(1, timeoutMillis);
    pool.setUnreturnedConnectionTimeout(1);
    return pool;
  }

  @Override
  public void shutDown(ComboPooledDataSource pool) {
    pool.close();
  }
}
