package app.jdbc;

import app.support.Program;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A shop that opens a connection for every task. */
public final class UnpooledShop extends Shop {
  private String url;
  private DataSource dataSource;

  public static void main(String[] args) throws Exception {
    Program.serve(new UnpooledShop());
  }

  /** The route is {@code DriverManager} or the class of a driver's own data source. */
  public void use(String route, String url) throws ReflectiveOperationException {
    this.url = url;
    dataSource = null;
    if (!route.equals("DriverManager")) {
      dataSource = Class.forName(route).asSubclass(DataSource.class).getConstructor().newInstance();
      dataSource.getClass().getMethod("setUrl", String.class).invoke(dataSource, url);
      if (url.startsWith("jdbc:h2:")) {
        // Its default, the empty name, would contradict the one in the URL.
        dataSource.getClass().getMethod("setUser", String.class).invoke(dataSource, (Object) null);
      }
    }
  }

  @Override
  protected Connection connect() throws SQLException {
    return dataSource == null ? DriverManager.getConnection(url) : dataSource.getConnection();
  }
}
