package dev.sluice.it.soak;

import dev.sluice.it.harness.Database;
import java.sql.SQLException;

/**
 * Has PostgreSQL count the transactions in progress. Each takes the lowest free advisory lock of
 * its kind, so seat <i>n</i> is taken only while <i>n</i> of them overlap. The seats ever taken are
 * kept in sequences, which no rollback undoes.
 */
final class Seats {
  private static final int MOST = 8;

  /** A killed backend tells its client before it frees its seat, so kills exclude counting. */
  private static final String SEAT =
      """
      CREATE FUNCTION seat(kind text) RETURNS void LANGUAGE plpgsql AS $$
      DECLARE n int := 1;
      BEGIN
        IF pg_try_advisory_lock_shared(0) THEN
          WHILE NOT pg_try_advisory_xact_lock(hashtext(kind), n) LOOP n := n + 1; END LOOP;
          PERFORM pg_advisory_unlock_shared(0), nextval(kind || least(n, %d));
        END IF;
      END $$
      """
          .formatted(MOST);

  private static final String MEET =
      """
      CREATE FUNCTION meet(kind text, n int) RETURNS void LANGUAGE plpgsql AS $$
      BEGIN
        PERFORM seat(kind);
        LOOP
          PERFORM pg_sleep(0.02);
          EXIT WHEN pg_sequence_last_value(kind || n) IS NOT NULL;
        END LOOP;
      END $$
      """;

  private static final String KILL =
      """
      DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(0);
        PERFORM pg_terminate_backend(pid, 60000) FROM (SELECT pid FROM pg_stat_activity
          WHERE usename = current_user AND pid <> pg_backend_pid() ORDER BY random() LIMIT 2) victims;
      END $$
      """;

  private final Database database;

  Seats(Database database) throws SQLException {
    this.database = database;
    database.execute(SEAT, MEET);
    for (String kind : new String[] {"pooled", "unpooled"}) {
      database.execute(forEachSeat("CREATE SEQUENCE", kind, ""));
    }
  }

  void killTwoBackends() throws SQLException {
    database.execute(KILL);
  }

  /** The most transactions of a kind that have overlapped. */
  int peak(String kind) throws SQLException {
    return (int)
        database.number(
            "SELECT coalesce(max(n), 0) FROM generate_series(1, %d) n".formatted(MOST)
                + " WHERE pg_sequence_last_value('%s' || n) IS NOT NULL".formatted(kind));
  }

  /** Starts a new peak. Only for when no call is being made. */
  void reset(String kind) throws SQLException {
    database.execute(forEachSeat("ALTER SEQUENCE", kind, "RESTART"));
  }

  private static String forEachSeat(String verb, String kind, String rest) {
    return "DO $$ BEGIN FOR n IN 1..%d LOOP EXECUTE '%s %s' || n || ' %s'; END LOOP; END $$"
        .formatted(MOST, verb, kind, rest);
  }
}
