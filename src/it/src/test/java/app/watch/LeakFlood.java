package app.watch;

import app.support.Program;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Leaks very many connections from one line. */
public final class LeakFlood extends Proving {
  public static void main(String[] args) throws Exception {
    Program.serve(new LeakFlood());
  }

  public void flood(int count) throws SQLException {
    for (int i = 1; i <= count; i++) {
      forget();
      if (i % 2000 == 0) {
        System.gc();
      }
    }
  }

  private static void forget() throws SQLException {
    DriverManager.getConnection(Pools.memoryUrl("flood"));
  }
}
