package dev.sluice.http;

import dev.sluice.descriptors.Budget;
import dev.sluice.descriptors.Creations;
import dev.sluice.library.Hook;
import dev.sluice.resource.Caller;
import dev.sluice.resource.Resources;
import dev.sluice.support.Background;
import dev.sluice.support.Clock;
import dev.sluice.support.EventLoops;
import dev.sluice.support.IdentityTable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Guards the creation of one kind of client that opens descriptors of its own, its selectors. */
public final class NewClients {
  /** Time for a new client's own threads to start and open their selectors. */
  private static final long STARTING = 2 * Clock.SECOND;

  private final Resources resources;
  private final String kind;
  private final IdentityTable<Runnable> starting = new IdentityTable<>();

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
    return create(client, false);
  }

  /**
   * As {@link #create}, for a method that returns a client with several selectors.
   *
   * @param openedLater whether the client's own threads open them, once it is started
   */
  public Hook.Exit create(int selectors, boolean openedLater) {
    resources.creations().allowFor(selectors);
    return create(client -> client, openedLater);
  }

  public void closed(Object client) {
    resources.owners().remove(client);
    Runnable end = starting.remove(client);
    if (end != null) {
      end.run();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private Hook.Exit create(UnaryOperator<@Nullable Object> client, boolean openedLater) {
    Budget budget = resources.budget();
    Creations creations = resources.creations();
    // A holder's wait could hold up the very calls that it waits for.
    creations.begin(
        budget,
        resources.isEnforcing() && Caller.current().holds() == 0 && !EventLoops.isCurrent());
    return (result, thrown) -> {
      AtomicBoolean ended = new AtomicBoolean();
      Runnable end =
          () -> {
            if (ended.compareAndSet(false, true)) {
              creations.end(budget);
            }
          };
      boolean endsLater = false;
      try {
        Object created = thrown == null ? client.apply(result) : null;
        if (created != null) {
          resources.owners().add(created, kind);
          if (openedLater) {
            starting.put(created, end);
            Background.after(STARTING, end);
            endsLater = true;
          }
        }
      } finally {
        if (!endsLater) {
          end.run();
        }
      }
      return result;
    };
  }
}
