package app.twin;

import app.contract.AgroalClient;
import app.contract.C3p0Client;
import app.contract.Dbcp2Client;
import app.contract.DruidClient;
import app.contract.PoolClient;
import app.contract.TomcatDbcpClient;
import app.contract.TomcatJdbcClient;
import app.twin.Workload.Target;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Transactions that each insert one row. */
final class Transactions implements Source {
  private static final String URL = System.getProperty("database");

  /** Null for the bare driver. */
  private final DataSource pool;

  private final AutoCloseable shutDown;
  private final Tally tally;

  private Transactions(DataSource pool, AutoCloseable shutDown, Tally tally) {
    this.pool = pool;
    this.shutDown = shutDown;
    this.tally = tally;
  }

  static Transactions of(Target target, Tally tally) throws Exception {
    return switch (target.library()) {
      case DRIVER -> new Transactions(null, () -> {}, tally);
      case HIKARI -> hikari(target, tally);
      case DBCP_2 -> pooled(new Dbcp2Client(), target, tally);
      case TOMCAT_DBCP -> pooled(new TomcatDbcpClient(), target, tally);
      case TOMCAT_JDBC -> pooled(new TomcatJdbcClient(), target, tally);
      case C3P0 -> pooled(new C3p0Client(), target, tally);
      case AGROAL -> pooled(new AgroalClient(), target, tally);
      case DRUID -> pooled(new DruidClient(), target, tally);
      default -> throw new IllegalArgumentException(target.toString());
    };
  }

  private static Transactions hikari(Target target, Tally tally) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(URL);
    pool.setMaximumPoolSize(target.size());
    pool.setConnectionTimeout(target.timeoutMillis());
    return new Transactions(pool, pool, tally);
  }

  private static <P extends DataSource> Transactions pooled(
      PoolClient<P> library, Target target, Tally tally) throws Exception {
    P pool = library.open(target.size(), target.timeoutMillis());
    return new Transactions(pool, () -> library.shutDown(pool), tally);
  }

  @Override
  public Held open(Stay stay, Receiver<Held> receiver) throws Exception {
    long start = System.nanoTime();
    Connection connection;
    try {
      connection = pool == null ? DriverManager.getConnection(URL) : pool.getConnection();
    } finally {
      tally.waitedSince(start);
    }
    Transaction transaction = new Transaction(connection, stay);
    transaction.begin();
    return receiver.takeAndReturn(transaction);
  }

  @Override
  public void close() throws Exception {
    shutDown.close();
  }

  private final class Transaction implements Held {
    private final Connection connection;
    private final Stay stay;
    private boolean committed;

    Transaction(Connection connection, Stay stay) {
      this.connection = connection;
      this.stay = stay;
    }

    void begin() throws SQLException {
      try {
        connection.setAutoCommit(false);
        execute("INSERT INTO entries VALUES (1)");
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }

    @Override
    public void dwell() throws SQLException, InterruptedException {
      long millis = stay.millisFromNow();
      switch (stay.pace()) {
        case IN_PROGRAM -> Thread.sleep(millis);
        case AT_SERVER -> execute("CALL PAUSE(" + millis + ")");
        case STREAMED -> {
          for (int i = 0; i < Stay.PIECES; i++) {
            Thread.sleep(millis / Stay.PIECES);
            execute("SELECT 1");
          }
        }
      }
    }

    @Override
    public void finish() throws SQLException {
      connection.commit();
      committed = true;
      tally.committed();
    }

    @Override
    public void close() throws SQLException {
      try (connection) {
        if (!committed) {
          connection.rollback();
        }
      }
    }

    private void execute(String sql) throws SQLException {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }
}
