package dev.sluice.guard.pool;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockNotesTest {
  private final Slot slot = new Slot(true);
  private final LockNotes notes = slot.lockNotes();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select get_lock(?, 0)                   | SELECT RELEASE_LOCK(?)
          DO GET_LOCK ('a', 0)                    | do release_all_locks()
          SELECT pg_try_advisory_lock(1)          | SELECT pg_advisory_unlock(1)
          SELECT pg_advisory_lock_shared(1)       | SELECT pg_advisory_unlock_shared(1)
          SELECT PG_CATALOG.PG_ADVISORY_LOCK(1,2) | SELECT pg_advisory_unlock_all()
          """)
  void sessionsLockLastsAcrossBorrowsUntilItIsReleased(String take, String release) {
    slot.noteSql(take, false);
    notes.lentAgain();
    assertThat(notes.suggestALock()).isTrue();
    slot.noteSql(release, false);
    assertThat(notes.suggestALock()).isFalse();
  }

  @Test
  void transactionsLockEndsWithTheBorrow() {
    slot.noteSql("SELECT pg_try_advisory_xact_lock(1)", false);
    assertThat(notes.suggestALock()).isTrue();
    notes.lentAgain();
    assertThat(notes.suggestALock()).isFalse();
  }

  @Test
  void releaseThatWasOnlyPreparedMayNotHaveRun() {
    slot.noteSql("SELECT GET_LOCK(?, 0)", true);
    slot.noteSql("SELECT RELEASE_LOCK(?)", true);
    assertThat(notes.suggestAnUnnamedLock()).isTrue();
    notes.lentAgain();
    assertThat(notes.suggestALock()).isFalse();
  }

  @Test
  void keepsOnlyNamesThatAreWholeLiterals() {
    slot.noteSql("SELECT GET_LOCK('a', 0), GET_LOCK( 'b' ,0)", false);
    assertThat(notes.suggestAnUnnamedLock()).isFalse();
    slot.noteSql("SELECT GET_LOCK('it''s', 0)", false);
    assertThat(notes.names()).containsExactlyInAnyOrder("a", "b");
    assertThat(notes.suggestAnUnnamedLock()).isTrue();
  }

  @Test
  void otherSqlSuggestsNothing() {
    slot.noteSql("SELECT target_lock(k) FROM job_lock FOR UPDATE SKIP LOCKED", true);
    assertThat(notes.suggestALock()).isFalse();
  }
}
