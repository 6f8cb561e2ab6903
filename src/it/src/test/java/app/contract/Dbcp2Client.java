package app.contract;

import java.sql.Connection;
import java.sql.Statement;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.DelegatingStatement;

@SuppressWarnings("deprecation") // The oldest version has no setters that take a Duration.
public final class Dbcp2Client extends PoolClient<BasicDataSource> {
  @Override
  public BasicDataSource open(int size, int timeoutMillis) throws Exception {
    BasicDataSource pool = new BasicDataSource();
    pool.setUrl(URL);
    pool.setMaxTotal(size);
    pool.setMaxWaitMillis(timeoutMillis);
    return pool;
  }

  @Override
  public void resize(BasicDataSource pool, int size) {
    pool.setMaxTotal(size);
  }

  @Override
  public void takeBack(BasicDataSource pool, Connection borrowed) throws Exception {
    pool.invalidateConnection(borrowed);
  }

  @Override
  public Connection dig(Connection handle) throws Exception {
    Statement statement = handle.prepareStatement("SELECT 1");
    while (statement instanceof DelegatingStatement wrapper) {
      statement = wrapper.getDelegate();
    }
    return statement.getConnection();
  }
}
