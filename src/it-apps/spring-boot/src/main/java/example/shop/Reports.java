package example.shop;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

@Repository
class Reports {
  private final JdbcTemplate jdbc;

  Reports(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  /** The fault: the stream holds a connection until it is closed, and nothing closes it. */
  @SuppressWarnings("StreamResourceLeak")
  public String headline() {
    return jdbc.queryForStream("select current_user as owner", Reports::labelled)
        .findFirst()
        .orElseThrow();
  }

  private static String labelled(ResultSet row, int number) throws SQLException {
    return row.getMetaData().getColumnLabel(1) + ": " + row.getString(1);
  }
}
