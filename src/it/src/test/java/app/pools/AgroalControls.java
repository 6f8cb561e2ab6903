package app.pools;

import app.support.Program;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalDataSourceListener;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Reads Agroal's blocking time, and what a listener has heard while a borrower waits. */
public final class AgroalControls implements AgroalDataSourceListener {
  private final List<String> heard = new CopyOnWriteArrayList<>();

  public static void main(String[] args) throws Exception {
    AgroalControls listener = new AgroalControls();
    AgroalDataSourceConfigurationSupplier settings =
        new AgroalDataSourceConfigurationSupplier()
            .metricsEnabled()
            .connectionPoolConfiguration(
                pool ->
                    pool.maxSize(1)
                        .connectionFactoryConfiguration(
                            factory -> factory.jdbcUrl(System.getProperty("database"))));
    try (AgroalDataSource pool = AgroalDataSource.from(settings, listener)) {
      pool.getConnection().close();
      pool.getMetrics().reset();
      listener.heard.clear();
      Waiters.keepWaiting(pool, () -> Program.figure("heard", listener.heard));
      Program.figure("served.timer", pool.getMetrics().blockingTimeMax().toMillis());
    }
  }

  @Override
  public void beforeConnectionAcquire() {
    heard.add("acquire");
  }

  @Override
  public void beforePoolBlock(long timeout) {
    heard.add("block");
  }
}
