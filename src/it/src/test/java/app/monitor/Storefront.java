package app.monitor;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.io.InputStream;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** An application without Micrometer that gets itself into states worth looking at. */
public final class Storefront {
  private final List<Connection> connections = new ArrayList<>();
  private HikariDataSource pool;

  public static void main(String[] args) throws Exception {
    Program.serve(new Storefront());
  }

  public void open(String name, int size) {
    pool = new HikariDataSource();
    pool.setPoolName(name);
    pool.setJdbcUrl("jdbc:h2:mem:shop");
    pool.setMaximumPoolSize(size);
    pool.setConnectionTimeout(600_000);
  }

  public void hold(int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      connections.add(borrow());
    }
  }

  public void letGo() throws SQLException {
    for (Connection connection : connections) {
      connection.close();
    }
    connections.clear();
  }

  public void queueBorrow() throws InterruptedException {
    Tasks.startAndPark("borrower", () -> borrow().close());
  }

  public void forgetToClose() throws SQLException {
    borrow();
  }

  public void collect() {
    System.gc();
  }

  public void startDownload(String url) {
    Tasks.start(
        "download",
        () -> {
          try (InputStream body = URI.create(url).toURL().openStream()) {
            body.readAllBytes();
          }
        });
  }

  public void load(String className) throws ClassNotFoundException {
    Class.forName(className, false, Storefront.class.getClassLoader());
  }

  private Connection borrow() throws SQLException {
    return pool.getConnection();
  }
}
