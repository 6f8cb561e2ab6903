package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import dev.sluice.library.Plan;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The hooks on a pool's wrappers that tell a slot who is using it, and when a statement runs. */
final class Uses {
  private final Function<Object, @Nullable Slot> slotOf;
  private final Hook.Before running = this::begin;
  private final Hook.After using = (wrapper, result) -> used(wrapper);
  private final Hook.After reading = (wrapper, result) -> readRow(wrapper);

  Uses(Function<Object, @Nullable Slot> slotOf) {
    this.slotOf = slotOf;
  }

  void planHandle(Plan.Type handle) {
    handle
        .before(running, "?commit", "?rollback", "?prepareStatement", "?prepareCall")
        .after(using, "?createStatement");
  }

  void planStatement(Plan.Type statement) {
    statement.before(
        running,
        "?execute",
        "?executeQuery",
        "?executeUpdate",
        "?executeLargeUpdate",
        "?executeBatch",
        "?executeLargeBatch");
  }

  void planResults(Plan.Type results) {
    results.after(reading, "?next()Z");
  }

  Hook.@Nullable Exit begin(Object wrapper) {
    Slot slot = slotOf.apply(wrapper);
    return slot == null ? null : slot.beginStatement();
  }

  /** Who reads rows matters only while a borrower waits, so at other times a row costs one read. */
  void readRow(Object results) {
    if (PoolGuard.isAnyBorrowerWaiting()) {
      used(results);
    }
  }

  private void used(Object wrapper) {
    Slot slot = slotOf.apply(wrapper);
    if (slot != null) {
      slot.activity.used();
    }
  }
}
