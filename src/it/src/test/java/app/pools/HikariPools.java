package app.pools;

import app.contract.PoolClient;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;

/** HikariCP, for the programs that run on every pool. */
public final class HikariPools extends PoolClient<HikariDataSource> {
  @Override
  public HikariDataSource open(int size, int timeoutMillis) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(URL);
    pool.setMaximumPoolSize(size);
    pool.setConnectionTimeout(timeoutMillis);
    return pool;
  }

  @Override
  public void resize(HikariDataSource pool, int size) {
    pool.getHikariConfigMXBean().setMaximumPoolSize(size);
  }

  @Override
  public void takeBack(HikariDataSource pool, Connection borrowed) {
    pool.evictConnection(borrowed);
  }
}
