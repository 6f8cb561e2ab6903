package dev.sluice.adapter.dbcp;

import dev.sluice.guard.Hidden;
import org.apache.commons.dbcp2.DataSourceConnectionFactory;
import org.apache.commons.dbcp2.DriverConnectionFactory;
import org.apache.commons.dbcp2.DriverManagerConnectionFactory;
import org.apache.commons.dbcp2.PoolableConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Finds what a pool connects to, by way of its factories. */
final class Factories {
  private static final String LOCAL_XA =
      "org.apache.commons.dbcp2.managed.LocalXAConnectionFactory";
  private static final String XA = "org.apache.commons.dbcp2.managed.DataSourceXAConnectionFactory";

  private Factories() {}

  @Hidden(
      field = {"connectionString", "connectionUri"},
      optional = true)
  private static native @Nullable Object targetOf(DriverConnectionFactory factory);

  @Hidden(
      field = {"connectionString", "connectionUri"},
      optional = true)
  private static native @Nullable Object targetOf(DriverManagerConnectionFactory factory);

  @Hidden(field = "dataSource", optional = true)
  private static native @Nullable Object targetOf(DataSourceConnectionFactory factory);

  @Hidden(type = LOCAL_XA, optional = true)
  private static native @Nullable Class<?> localXa();

  @Hidden(type = LOCAL_XA, field = "connectionFactory", optional = true)
  private static native @Nullable Object factoryInLocalXa(Object factory);

  @Hidden(type = XA, optional = true)
  private static native @Nullable Class<?> xa();

  @Hidden(type = XA, field = "xaDataSource", optional = true)
  private static native @Nullable Object sourceOfXa(Object factory);

  /** Returns a URL or a data source; null for a factory of the application's own. */
  static @Nullable Object targetBehind(@Nullable Object factory) {
    if (factory == null) {
      return null;
    }
    if (factory instanceof PoolableConnectionFactory outer) {
      return targetBehind(outer.getConnectionFactory());
    }
    if (factory instanceof DriverConnectionFactory driver) {
      return targetOf(driver);
    }
    if (factory instanceof DriverManagerConnectionFactory manager) {
      return targetOf(manager);
    }
    if (factory instanceof DataSourceConnectionFactory source) {
      return targetOf(source);
    }
    if (isA(localXa(), factory)) {
      return targetBehind(factoryInLocalXa(factory));
    }
    return isA(xa(), factory) ? sourceOfXa(factory) : null;
  }

  private static boolean isA(@Nullable Class<?> type, Object factory) {
    return type != null && type.isInstance(factory);
  }
}
