package dev.sluice.jdbc;

import org.jspecify.annotations.Nullable;

/** Turns a pool's own name and URL, either of which can hold a password, into text to show. */
public final class PoolIdentity {
  private PoolIdentity() {}

  /** What follows {@code pool:} in the resource's name. */
  public static String label(String poolName) {
    return poolName;
  }

  /** The name of the database that a pool connects to. */
  public static @Nullable String database(@Nullable String url) {
    return url == null ? null : DatabaseName.of(url, 0);
  }
}
