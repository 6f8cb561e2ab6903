package app.jdbc;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import org.h2.jdbc.JdbcConnection;

/**
 * A driver that no list of names can hold. {@code jdbc:relay:X} wraps {@code jdbc:X}, {@code
 * jdbc:hollow:} gives a proxy with nothing behind it, and {@code jdbc:own:} a class of its own.
 */
public final class HomeMadeDriver implements Driver {
  /** Borrows H2's methods, and passes through no driver of H2. */
  private static final class OwnConnection extends JdbcConnection {
    private OwnConnection() throws SQLException {
      super("jdbc:h2:mem:", new Properties(), null, null, false);
    }

    static Connection open() throws SQLException {
      return new OwnConnection();
    }

    @Override
    public void close() throws SQLException {
      rollback();
      super.close();
    }
  }

  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    if (url.startsWith("jdbc:own:")) {
      return OwnConnection.open();
    }
    Connection real =
        url.contains(":relay:") ? DriverManager.getConnection(url.replace("relay:", "")) : null;
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> real == null ? null : method.invoke(real, arguments));
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.matches("jdbc:(relay|hollow|own):.*");
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
