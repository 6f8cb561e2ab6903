package app.guest;

import app.http.JdkCalls;
import app.jdbc.HikariShop;
import app.support.Program;
import com.zaxxer.hikari.HikariDataSource;

/** Uses a library from the class path, a platform module and {@code java.base}. */
public final class PoolAndHttp extends HikariShop {
  private final JdkCalls calls = new JdkCalls();

  public static void main(String[] args) throws Exception {
    Program.serve(new PoolAndHttp());
  }

  public void httpBurst(String api, String url, int count) throws Exception {
    calls.burst(api, url, count);
  }

  public void describePool() {
    Class<?> pool = HikariDataSource.class;
    Program.figure("module", pool.getModule().getName());
    Program.figure("loader", pool.getClassLoader().getName());
  }
}
