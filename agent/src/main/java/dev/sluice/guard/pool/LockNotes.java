package dev.sluice.guard.pool;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the SQL sent through one slot says of its session's locks, for when the server cannot say.
 * Results are not seen, so a lock that was asked for counts as taken.
 */
final class LockNotes {
  private static final int MOST_NAMES = 16;
  private static final Pattern CALL =
      Pattern.compile(
          "\\b(?:(?<take>get_lock|pg_(?:try_)?advisory_lock(?:_shared)?)"
              + "|(?<release>release_lock|pg_advisory_unlock(?:_shared)?)"
              + "|(?<releaseAll>release_all_locks|pg_advisory_unlock_all)"
              + "|pg_(?:try_)?advisory_xact_lock(?:_shared)?)"
              + "\\s*+\\((?:\\s*+'(?<name>[^'\\\\]{1,192}+)'\\s*+,)?",
          Pattern.CASE_INSENSITIVE);

  private final Set<String> names = new HashSet<>();
  private boolean hasOtherNames;
  private long balance;

  /** A prepared call may run any number of times, and a transaction's lock has no release. */
  private boolean uncountable;

  /** A quick test that nearly all SQL fails. */
  static boolean mayConcern(String sql) {
    return hasLockEndingIn(sql, 'k') || hasLockEndingIn(sql, 'K');
  }

  private static boolean hasLockEndingIn(String sql, char last) {
    for (int end = sql.indexOf(last); end >= 0; end = sql.indexOf(last, end + 1)) {
      if (sql.regionMatches(true, end - 4, "_loc", 0, 4)
          || sql.regionMatches(true, end - 6, "_unloc", 0, 6)) {
        return true;
      }
    }
    return false;
  }

  synchronized void read(String sql, boolean prepared) {
    for (Matcher call = CALL.matcher(sql); call.find(); ) {
      uncountable |= prepared;
      if (call.group("take") != null) {
        balance++;
        String name = call.group("name");
        if (name != null && (names.size() < MOST_NAMES || names.contains(name))) {
          names.add(name);
        } else {
          hasOtherNames = true;
        }
      } else if (call.group("release") != null) {
        balance = Math.max(0, balance - 1);
      } else if (call.group("releaseAll") != null) {
        balance = 0;
      } else {
        uncountable = true;
      }
    }
  }

  /** A session's locks outlive the borrow that took them. Its statements and transaction do not. */
  synchronized void lentAgain() {
    uncountable = false;
    if (balance == 0) {
      names.clear();
      hasOtherNames = false;
    }
  }

  synchronized boolean suggestALock() {
    return balance > 0 || uncountable;
  }

  /** The locks that were asked for by a literal name. */
  synchronized Set<String> names() {
    return Set.copyOf(names);
  }

  synchronized boolean suggestAnUnnamedLock() {
    return hasOtherNames && suggestALock();
  }
}
