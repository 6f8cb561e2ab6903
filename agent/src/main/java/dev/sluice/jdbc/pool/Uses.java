package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import dev.sluice.library.Plan;
import java.sql.Connection;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The hooks on a pool's wrappers that tell a slot who uses it, and what it runs. */
final class Uses {
  private final Function<Object, @Nullable Slot> slotOf;
  private final Hook.Before running = this::begin;
  private final Hook.Before unlessSqlMatters = this::beginUnlessSqlMatters;
  private final Hook.Around withSql =
      (wrapper, arguments) -> begin(wrapper, arguments[0], wrapper instanceof Connection);
  private final Hook.After using = (wrapper, result) -> used(wrapper);
  private final Hook.After reading = (wrapper, result) -> readRow(wrapper);

  Uses(Function<Object, @Nullable Slot> slotOf) {
    this.slotOf = slotOf;
  }

  void planHandle(Plan.Type handle) {
    handle
        .around(unlessSqlMatters, withSql, "?prepareStatement", "?prepareCall")
        .before(running, "?commit", "?rollback")
        .after(using, "?createStatement");
  }

  void planStatement(Plan.Type statement) {
    statement
        .around(unlessSqlMatters, withSql, "?execute*(Ljava/lang/String;*", "?addBatch(L*")
        .before(running, "?execute*(*");
  }

  void planResults(Plan.Type results) {
    results.after(reading, "?next()Z");
  }

  Hook.@Nullable Exit begin(Object wrapper) {
    Slot slot = slotOf.apply(wrapper);
    return slot == null ? null : slot.beginStatement();
  }

  /**
   * For a method whose first argument may be SQL.
   *
   * @param prepared whether the method only prepares it
   */
  Hook.@Nullable Exit begin(Object wrapper, @Nullable Object argument, boolean prepared) {
    Slot slot = slotOf.apply(wrapper);
    if (slot == null) {
      return null;
    }
    if (argument instanceof String sql) {
      slot.noteSql(sql, prepared);
    }
    return slot.beginStatement();
  }

  /** Who reads rows matters only while a borrower waits, so at other times a row costs one read. */
  void readRow(Object results) {
    if (PoolGuard.isAnyBorrowerWaiting()) {
      used(results);
    }
  }

  private Hook.@Nullable Exit beginUnlessSqlMatters(Object wrapper) {
    Slot slot = slotOf.apply(wrapper);
    if (slot == null) {
      return Hook.Exit.NOTHING;
    }
    return slot.canHoldLocks ? null : slot.beginStatement();
  }

  private void used(Object wrapper) {
    Slot slot = slotOf.apply(wrapper);
    if (slot != null) {
      slot.activity.used();
    }
  }
}
