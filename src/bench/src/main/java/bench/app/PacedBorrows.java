package bench.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Borrows from HikariCP at an ordinary rate, at the depth of a framework's stack. The pool reports
 * to a Prometheus registry, as under Spring Boot. The argument is its leakDetectionThreshold.
 *
 * <p>Once warm, it prints whether Sluice times its borrows. Then each line of input is a number of
 * borrows to make, and is answered with their mean nanoseconds.
 */
public final class PacedBorrows {
  private static final int FRAMES = 100;
  private static final Duration WARMING = Duration.ofSeconds(3);

  private final HikariDataSource pool = new HikariDataSource();

  private PacedBorrows() {}

  public static void main(String[] args) throws Exception {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    PacedBorrows borrows = new PacedBorrows();
    borrows.pool.setJdbcUrl("jdbc:h2:mem:bench");
    borrows.pool.setMetricRegistry(registry);
    borrows.pool.setLeakDetectionThreshold(Long.parseLong(args[0]));
    borrows.borrowBelow(0);
    for (long start = System.nanoTime(); System.nanoTime() - start < WARMING.toNanos(); ) {
      borrows.borrowBelow(FRAMES);
    }
    System.out.println(registry.find("sluice.hold").timer() != null);

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(borrows.meanNanos(Integer.parseInt(line)));
    }
    borrows.pool.close();
  }

  private double meanNanos(int count) throws SQLException {
    borrowBelow(FRAMES); // After a rest, HikariCP tests the connection.
    Pace pace = new Pace();
    double nanos = 0;
    for (int i = 0; i < count; i++) {
      pace.await();
      nanos += (double) borrowBelow(FRAMES);
    }
    return nanos / count;
  }

  /** Returns the nanoseconds of the borrow and its return, without the way down to them. */
  private long borrowBelow(int frames) throws SQLException {
    if (frames > 0) {
      return borrowBelow(frames - 1);
    }
    long start = System.nanoTime();
    pool.getConnection().close();
    return System.nanoTime() - start;
  }
}
