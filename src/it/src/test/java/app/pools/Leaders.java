package app.pools;

import app.contract.PoolClient;
import app.support.Program;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Drops connections of one pool, some of them with locks. Its argument names the library. */
public final class Leaders {
  private final DataSource pool;
  private final List<Connection> held = new ArrayList<>();

  private Leaders(DataSource pool) {
    this.pool = pool;
  }

  public static void main(String[] args) throws Exception {
    PoolClient<?> library =
        Class.forName(args[0]).asSubclass(PoolClient.class).getConstructor().newInstance();
    DataSource pool = library.open(Integer.parseInt(args[1]), Waiters.PATIENT);
    if (pool.getClass().getName().startsWith("org.apache.tomcat.")) {
      ((org.apache.tomcat.jdbc.pool.DataSource) pool).setDriverClassName(null);
    }
    Program.serve(new Leaders(pool));
    System.exit(0);
  }

  /** Runs statements, parted by semicolons, on a new borrow. A failure ends them. */
  public void run(boolean autoCommit, String script) throws SQLException {
    Connection connection = borrow();
    connection.setAutoCommit(autoCommit);
    try (Statement statement = connection.createStatement()) {
      for (String sql : script.split(";", -1)) {
        if (sql.equals("COMMIT")) {
          connection.commit();
        } else {
          statement.execute(sql);
        }
      }
    } catch (SQLException e) {
      Program.figure("failure", e.getSQLState());
    }
  }

  public void prepare(String sql, String parameter) throws SQLException {
    try (PreparedStatement statement = borrow().prepareStatement(sql)) {
      statement.setString(1, parameter);
      statement.execute();
    }
  }

  /** Reads one row of a result that is streamed. */
  public void stream(String sql, int fetchSize) throws SQLException {
    Statement statement = borrow().createStatement();
    statement.setFetchSize(fetchSize);
    statement.executeQuery(sql).next();
  }

  public void dropAll() {
    held.clear();
    System.gc();
  }

  public void borrow(int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      borrow();
    }
  }

  private Connection borrow() throws SQLException {
    Connection connection = pool.getConnection();
    held.add(connection);
    return connection;
  }
}
