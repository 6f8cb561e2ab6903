package dev.sluice.guard.connect;

import dev.sluice.call.Caller;
import dev.sluice.support.Clock;
import java.sql.SQLException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The accounts that have connects waiting for room at a server.
 *
 * <p>An error does not say reliably whose quota is used up: PostgreSQL has one SQLState for all
 * kinds, translates its messages, and exempts some roles from the server's own. So each account
 * learns only from its own refusals.
 */
final class Quotas {
  private final Clock clock;
  private final ConcurrentHashMap<Login.Account, Quota> byAccount = new ConcurrentHashMap<>();

  Quotas(Clock clock) {
    this.clock = clock;
  }

  boolean hasWaiters(Login.Account account) {
    Quota quota = byAccount.get(account);
    return quota != null && quota.gate().waiting() > 0;
  }

  /**
   * Enters the account's line, which must be followed by {@link #leave}. Only a connect that has
   * been refused starts one.
   */
  @Nullable Quota enter(
      Login.Account account, Caller caller, long arrived, @Nullable SQLException refusal) {
    return byAccount.compute(
        account,
        (same, known) -> {
          Quota quota = known != null || refusal == null ? known : new Quota(clock, refusal);
          if (quota != null) {
            quota.enter(caller, arrived);
          }
          return quota;
        });
  }

  void leave(Login.Account account, Caller caller) {
    byAccount.computeIfPresent(account, (same, quota) -> quota.leave(caller) ? null : quota);
  }
}
