package app.contract;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import java.sql.Connection;
import java.sql.SQLException;

public final class DruidClient extends PoolClient<DruidDataSource> {
  @Override
  public DruidDataSource open(int size, int timeoutMillis) throws Exception {
    DruidDataSource pool = new DruidDataSource();
    pool.setUrl(URL);
    pool.setMaxActive(size);
    pool.setMaxWait(timeoutMillis);
    pool.setTestWhileIdle(false);
    pool.setFilters("stat");
    return pool;
  }

  @Override
  public void resize(DruidDataSource pool, int size) {
    pool.setMaxActive(size);
  }

  @Override
  public void takeBack(DruidDataSource pool, Connection borrowed) throws Exception {
    pool.discardConnection(((DruidPooledConnection) borrowed).getConnectionHolder());
  }

  @Override
  public long waiting(DruidDataSource pool) throws SQLException {
    return pool.getWaitThreadCount();
  }

  @Override
  public Connection dig(Connection handle) {
    return ((DruidPooledConnection) handle).getConnection();
  }
}
