package app.contract;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalDataSourceConfiguration.DataSourceImplementation;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

public class AgroalClient extends PoolClient<AgroalDataSource> {
  @Override
  public AgroalDataSource open(int size, int timeoutMillis) throws Exception {
    return AgroalDataSource.from(
        new AgroalDataSourceConfigurationSupplier()
            .dataSourceImplementation(implementation())
            .metricsEnabled()
            .connectionPoolConfiguration(
                pool ->
                    pool.maxSize(size)
                        .acquisitionTimeout(Duration.ofMillis(timeoutMillis))
                        .connectionFactoryConfiguration(factory -> factory.jdbcUrl(URL))));
  }

  @Override
  public void resize(AgroalDataSource pool, int size) {
    pool.getConfiguration().connectionPoolConfiguration().setMaxSize(size);
  }

  @Override
  public void takeBack(AgroalDataSource pool, Connection borrowed) throws Exception {
    pool.flush(AgroalDataSource.FlushMode.ALL);
  }

  @Override
  public long waiting(AgroalDataSource pool) throws SQLException {
    return pool.getMetrics().awaitingCount();
  }

  DataSourceImplementation implementation() {
    return DataSourceImplementation.AGROAL;
  }

  public static final class Poolless extends AgroalClient {
    @Override
    DataSourceImplementation implementation() {
      return DataSourceImplementation.AGROAL_POOLLESS;
    }
  }
}
