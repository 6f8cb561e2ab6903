package app.harm;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.ResultSet;
import javax.sql.DataSource;

/** A second copy of HikariCP goes wrong while connections are out and borrowers wait. */
public final class Copies {
  private static final URL JAR =
      HikariDataSource.class.getProtectionDomain().getCodeSource().getLocation();

  public static void main(String[] args) throws Exception {
    Program.serve(new Copies());
    System.exit(0);
  }

  public void stoppedLoader() throws Exception {
    ClassLoader stopped =
        new URLClassLoader(new URL[] {JAR}, ClassLoader.getPlatformClassLoader()) {
          @Override
          public URL findResource(String name) {
            throw new IllegalStateException("stopped");
          }
        };
    saveAfter(
        Shops.pool("first", 1, Shops.PATIENT),
        () -> Class.forName("com.zaxxer.hikari.pool.HikariPool", false, stopped));
  }

  /** The copy that goes wrong is the one in use. */
  public void corruptClass() throws Exception {
    OwnCopy loader = new OwnCopy();
    Class<?> type = loader.loadClass(HikariDataSource.class.getName());
    Object pool = type.getConstructor().newInstance();
    type.getMethod("setJdbcUrl", String.class).invoke(pool, Shops.url("second"));
    type.getMethod("setMaximumPoolSize", int.class).invoke(pool, 1);
    saveAfter((DataSource) pool, loader::defineCorrupt);
  }

  /** The first copy is still guarded if its leak is proven and recovered. */
  public void leak() throws Exception {
    DataSource pool = Shops.pool("leaky", 1, Shops.PATIENT);
    Shops.forget(pool);
    Shops.work(pool, 0);
  }

  private static void saveAfter(DataSource pool, Tasks.Task fault) throws Exception {
    Thread waiter;
    try (Connection held = pool.getConnection()) {
      held.createStatement().execute("CREATE TABLE orders (id INT)");
      waiter = Tasks.startAndPark("waiter", () -> Shops.work(pool, 0));
      fault.run();
    }
    waiter.join();
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      connection.createStatement().execute("INSERT INTO orders VALUES (1)");
      Thread rival = Tasks.startAndPark("rival", () -> Shops.work(pool, 0));
      for (int i = 0; i < 5; i++) {
        System.gc();
        Thread.sleep(100); // The time in which a false proof would do its harm.
      }
      connection.commit();
      ResultSet count = connection.createStatement().executeQuery("SELECT COUNT(*) FROM orders");
      count.next();
      Program.figure("saved", count.getInt(1));
      connection.close();
      rival.join();
    }
  }

  private static final class OwnCopy extends URLClassLoader {
    OwnCopy() {
      super(new URL[] {JAR}, Copies.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      synchronized (getClassLoadingLock(name)) {
        Class<?> known = findLoadedClass(name);
        if (known != null) {
          return known;
        }
        return name.startsWith("com.zaxxer.") ? findClass(name) : super.loadClass(name, resolve);
      }
    }

    void defineCorrupt() {
      try {
        defineClass("com.zaxxer.hikari.pool.HikariProxyCallableStatement", new byte[9], 0, 9);
      } catch (LinkageError expected) {
        // The agent has seen the bytes by now.
      }
    }
  }
}
