package dev.sluice.guard.connect;

import org.jspecify.annotations.Nullable;

/** Turns a pool's own name and URL, either of which can hold a password, into text to show. */
public final class PoolIdentity {
  private PoolIdentity() {}

  public static String label(String poolName) {
    return dev.sluice.jdbc.PoolIdentity.label(poolName);
  }

  public static @Nullable String database(@Nullable String url) {
    return dev.sluice.jdbc.PoolIdentity.database(url);
  }
}
