package dev.sluice.http;

import dev.sluice.descriptors.Budget;
import dev.sluice.descriptors.Creations;
import dev.sluice.library.Hook;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Resources;
import dev.sluice.support.EventLoops;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Guards the creation of one kind of client that opens descriptors of its own, its selectors. */
public final class NewClients {
  private final Resources resources;
  private final String kind;

  /** The kind is a singular noun, as an alert shows it. */
  public NewClients(Resources resources, String kind) {
    this.resources = resources;
    this.kind = kind;
  }

  /**
   * Call on entering the method that opens them. May wait, for a bounded time, while clients crowd
   * out the calls.
   *
   * @param client finds the new client, given the method's result
   */
  public Hook.Exit create(UnaryOperator<@Nullable Object> client) {
    Budget budget = resources.budget();
    Creations creations = resources.creations();
    // A holder's wait could hold up the very calls that it waits for.
    creations.begin(
        budget,
        resources.isEnforcing() && Caller.current().holds() == 0 && !EventLoops.isCurrent());
    return (result, thrown) -> {
      try {
        Object created = thrown == null ? client.apply(result) : null;
        if (created != null) {
          resources.owners().add(created, kind);
        }
      } finally {
        creations.end(budget);
      }
      return result;
    };
  }
}
