package app.contract;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;

public final class HikariClient extends JdbcClient {
  private final HikariDataSource pool = new HikariDataSource();

  public HikariClient() {
    pool.setJdbcUrl(URL);
    pool.setMaximumPoolSize(SIZE);
  }

  @Override
  protected Connection connect() throws SQLException {
    return pool.getConnection();
  }
}
