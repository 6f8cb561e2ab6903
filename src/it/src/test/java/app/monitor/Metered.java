package app.monitor;

import app.support.Program;
import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** An application with Micrometer registries, which it knows by name, and a pool. */
public final class Metered {
  private final Map<String, MeterRegistry> registries = new HashMap<>();
  private final Set<String> registeringThreads = ConcurrentHashMap.newKeySet();
  private final List<Connection> held = new ArrayList<>();
  private HikariDataSource pool;

  public static void main(String[] args) throws Exception {
    Program.serve(new Metered());
  }

  public void plain(String name) {
    MeterRegistry registry = new SimpleMeterRegistry();
    registry.config().onMeterAdded(m -> registeringThreads.add(Thread.currentThread().getName()));
    registries.put(name, registry);
  }

  /** As Spring Boot arranges them: under a composite, and all three in the global registry. */
  public void combine(String name, String first, String second) {
    MeterRegistry composite =
        new CompositeMeterRegistry().add(registries.get(first)).add(registries.get(second));
    registries.put(name, composite);
    List.of(first, second, name).forEach(each -> Metrics.addRegistry(registries.get(each)));
  }

  public void tag(String registry, String application) {
    registries.get(registry).config().commonTags("application", application);
  }

  /** Configures the registries while Sluice's thread is stuck in a listener of the application. */
  public void configureWhileStuck(String composite, String member, String application)
      throws InterruptedException {
    CountDownLatch stuck = new CountDownLatch(1);
    Object lock = new Object();
    synchronized (lock) {
      MeterRegistry other = new SimpleMeterRegistry();
      other
          .config()
          .onMeterAdded(
              meter -> {
                stuck.countDown();
                synchronized (lock) {
                  registeringThreads.add(Thread.currentThread().getName());
                }
              });
      registries.put("other", other);
      stuck.await();
      long start = System.nanoTime();
      ((CompositeMeterRegistry) registries.get(composite)).add(registries.get(member));
      for (int i = 0; i < 40; i++) {
        registries.get(composite).config().meterFilter(MeterFilter.accept());
      }
      tag(composite, application);
      tag(member, application);
      Program.figure("millis", (System.nanoTime() - start) / 1_000_000);
    }
  }

  public void open(String name) {
    pool = new HikariDataSource();
    pool.setPoolName(name);
    pool.setJdbcUrl("jdbc:h2:mem:" + name);
    pool.setMaximumPoolSize(5);
  }

  public void borrow(int times, int kept) throws SQLException {
    for (int i = 0; i < times; i++) {
      pool.getConnection().close();
    }
    for (int i = 0; i < kept; i++) {
      held.add(pool.getConnection());
    }
  }

  public void shutDown() throws SQLException {
    for (Connection connection : held) {
      connection.close();
    }
    pool.close();
  }

  /** Reports each meter as {@code name[resource,application]=first measurement}. */
  public void list(String registry) {
    List<String> meters = new ArrayList<>();
    for (Meter meter : registries.get(registry).getMeters()) {
      Meter.Id id = meter.getId();
      double value = meter.measure().iterator().next().getValue();
      meters.add(
          "%s[%s,%s]=%s"
              .formatted(
                  id.getName(), id.getTag("resource"), id.getTag("application"), (long) value));
    }
    Program.figure("meters", String.join(" ", meters));
    Program.figure("registeringThreads", registeringThreads);
  }
}
