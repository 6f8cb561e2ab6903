package app.pools;

import app.support.Program;
import app.support.Tasks;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.tomcat.dbcp.dbcp2.managed.BasicManagedDataSource;

/** JTA transactions on a pool of one connection, which waits for ever. */
public final class Transactions {
  private final TransactionManager manager =
      com.arjuna.ats.jta.TransactionManager.transactionManager();
  private DataSource pool;

  public static void main(String[] args) throws Exception {
    Program.serve(new Transactions());
    System.exit(0);
  }

  public void agroal(String url) throws SQLException {
    var settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .connectionPoolConfiguration()
        .maxSize(1)
        .transactionIntegration(
            new NarayanaTransactionIntegration(
                manager, new TransactionSynchronizationRegistryImple()))
        .connectionFactoryConfiguration()
        .jdbcUrl(url);
    pool = AgroalDataSource.from(settings);
  }

  public void dbcp2(String url) {
    BasicManagedDataSource managed = new BasicManagedDataSource();
    managed.setTransactionManager(manager);
    managed.setUrl(url);
    managed.setMaxTotal(1);
    pool = managed;
  }

  /** The transaction has two handles open at once, and a third after those are closed. */
  public void share() {
    Tasks.attempt(
        "shared",
        () -> {
          manager.begin();
          try (Connection outer = pool.getConnection();
              Connection inner = pool.getConnection()) {
            insert(outer);
            insert(inner);
          }
          try (Connection later = pool.getConnection()) {
            insert(later);
          }
          manager.commit();
        });
  }

  /** The slot is the transaction's until it ends, although its handle is closed and collected. */
  public void suspend() throws Exception {
    manager.begin();
    try (Connection connection = pool.getConnection()) {
      insert(connection);
    }
    Transaction suspended = manager.suspend();
    System.gc();
    Tasks.start("rival", () -> pool.getConnection().close()).join();
    manager.resume(suspended);
    manager.commit();
  }

  public void rollBack() throws Exception {
    manager.begin();
    try (Connection connection = pool.getConnection()) {
      insert(connection);
    }
    manager.rollback();
    Tasks.start("after", () -> pool.getConnection().close()).join();
  }

  /** A DBCP handle gives up its slot for its transaction's, and takes another afterwards. */
  public void swapSlots() throws Exception {
    ((BasicManagedDataSource) pool).setMaxTotal(2);
    try (Connection early = pool.getConnection()) {
      manager.begin();
      try (Connection enlisted = pool.getConnection()) {
        insert(enlisted);
        insert(early);
        Tasks.start("during", () -> pool.getConnection().close()).join();
      }
      manager.commit();
      insert(early);
      try (Connection unused = pool.getConnection()) {
        Tasks.start("third", pool::getConnection).join();
      }
    }
  }

  private static void insert(Connection connection) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute("INSERT INTO work VALUES ('row')");
    }
  }
}
