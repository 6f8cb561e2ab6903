package app.descriptors;

import app.support.Program;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.List;

/** Creates a pool wherever it needs a connection. */
public final class PoolPerTask {
  private final List<HikariDataSource> pools = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    Program.serve(new PoolPerTask());
    System.exit(0);
  }

  public void tidy(String url) throws Exception {
    try (HikariDataSource pool = new HikariDataSource(config(url))) {
      pool.getConnection().close();
    }
  }

  public void careless(String url, int tasks) throws Exception {
    for (int i = 0; i < tasks; i++) {
      pools.add(new HikariDataSource(config(url)));
      pools.get(i).getConnection().close();
    }
  }

  private static HikariConfig config(String url) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(2);
    return config;
  }
}
