package bench.app;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A pool of ten, and one small query. */
final class Queries {
  static final int POOL_SIZE = 10;

  private final HikariDataSource pool = new HikariDataSource();

  Queries(String url) {
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(POOL_SIZE);
  }

  int run(long holdMillis) throws SQLException, InterruptedException {
    try (Connection connection = pool.getConnection();
        PreparedStatement query = connection.prepareStatement("select 1");
        ResultSet rows = query.executeQuery()) {
      if (holdMillis > 0) {
        Thread.sleep(holdMillis);
      }
      return rows.next() ? rows.getInt(1) : 0;
    }
  }
}
