package app.contract;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Any driver, without a pool. */
public final class DriverClient extends JdbcClient {
  @Override
  protected Connection connect() throws SQLException {
    return DriverManager.getConnection(URL);
  }
}
