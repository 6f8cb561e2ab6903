package app.watch;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;

final class Pools {
  private Pools() {}

  /** A pool whose own timeout is longer than any test, so that only the agent can end a stall. */
  static HikariDataSource patient(String name, String url, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName(name);
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    pool.setConnectionTimeout(Duration.ofMinutes(10).toMillis());
    return pool;
  }

  static HikariDataSource inMemory(String name, int size) {
    return patient(name, memoryUrl(name), size);
  }

  static String memoryUrl(String name) {
    return "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1";
  }
}
