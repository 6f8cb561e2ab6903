package dev.sluice.bench.micro;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Borrows from HikariCP and returns, at the depth of a framework's stack. */
@State(Scope.Benchmark)
public class BorrowBenchmark {
  private static final int FRAMES = 100;
  private static final int BORROWS = 1000;

  @Param("0")
  public long leakDetectionThreshold;

  private final HikariDataSource pool = new HikariDataSource();

  @Setup
  public void open() {
    pool.setJdbcUrl("jdbc:h2:mem:bench");
    pool.setPoolName("bench");
    pool.setLeakDetectionThreshold(leakDetectionThreshold);
  }

  @TearDown
  public void close() {
    pool.close();
  }

  @Benchmark
  @OperationsPerInvocation(BORROWS)
  public int borrow() throws SQLException {
    return descend(FRAMES);
  }

  private int descend(int frames) throws SQLException {
    if (frames > 0) {
      return descend(frames - 1) + 1;
    }
    for (int i = 0; i < BORROWS; i++) {
      pool.getConnection().close();
    }
    return 0;
  }
}
