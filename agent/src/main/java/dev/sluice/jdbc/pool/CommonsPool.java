package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.library.Hook;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import dev.sluice.support.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Commons Pool 2, where DBCP's timeout and wait statistics live. Its hooks concern only the pools
 * that DBCP borrows from. Earlier versions count in milliseconds, and later ones in durations.
 */
final class CommonsPool implements Library {
  private static final String POOL = "impl.GenericObjectPool";
  private static final String POOL_BASE = "impl.BaseGenericObjectPool";

  /** None until DBCP has turned up. */
  private final Supplier<@Nullable PoolGuard> dbcp;

  CommonsPool(Supplier<@Nullable PoolGuard> dbcp) {
    this.dbcp = dbcp;
  }

  @Override
  public String id() {
    return "commons-pool2";
  }

  @Override
  public String root() {
    return "org.apache.commons.pool2.";
  }

  @Override
  public List<String> classes() {
    return List.of(POOL, POOL_BASE);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    Hook.Before unlessDelayed = pool -> delayedIn(pool) == null ? Hook.Exit.NOTHING : null;
    plan.type(POOL)
        .around(
            unlessDelayed,
            this::shortenTimeout,
            "borrowObject(J)*",
            "?borrowObject(Ljava/time/Duration;)*")
        .around(this::countWaiting, "getNumWaiters")
        .around(this::closing, "close");
    plan.type(POOL_BASE).around(unlessDelayed, this::addWait, "updateStatsBorrow");
  }

  private Hook.@Nullable Exit shortenTimeout(Object pool, @Nullable Object[] arguments) {
    Borrow borrow = requireNonNull(delayedIn(pool));
    Object given = requireNonNull(arguments[0]);
    long timeout = given instanceof Duration duration ? duration.toMillis() : (Long) given;
    // One of these methods may call the other.
    if (timeout > 0 && borrow.isFirstTry()) {
      long left = borrow.remaining(timeout);
      arguments[0] = given instanceof Duration ? Duration.ofMillis(left) : (Object) left;
    }
    return null;
  }

  private Hook.@Nullable Exit addWait(Object pool, @Nullable Object[] arguments) {
    long waited = requireNonNull(delayedIn(pool)).waitedNanos;
    if (arguments[1] instanceof Duration own) {
      arguments[1] = own.plusNanos(waited);
    } else if (arguments[1] instanceof Long own) {
      arguments[1] = own + waited / Clock.MILLISECOND;
    }
    return null;
  }

  private Hook.@Nullable Exit countWaiting(Object pool, @Nullable Object[] arguments) {
    PoolGuard guard = dbcp.get();
    return guard == null ? null : guard.countWaiting(pool, arguments);
  }

  private Hook.@Nullable Exit closing(Object pool, @Nullable Object[] arguments) {
    PoolGuard guard = dbcp.get();
    return guard == null ? null : guard.closing(pool, arguments);
  }

  private @Nullable Borrow delayedIn(Object pool) {
    PoolGuard guard = dbcp.get();
    Borrow borrow = guard == null ? null : guard.delays.current();
    return borrow != null && borrow.isFrom(pool) ? borrow : null;
  }
}
