package dev.sluice.guard;

import dev.sluice.descriptors.Budget;
import dev.sluice.descriptors.Creations;
import dev.sluice.support.Background;
import dev.sluice.support.Clock;
import dev.sluice.support.EventLoops;
import dev.sluice.support.IdentityTable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Guards the creation of one kind of client that opens descriptors of its own, its selectors. */
public final class NewClients {
  /** Time for a new client's own threads to start and open their selectors. */
  private static final long STARTING = 2 * Clock.SECOND;

  private final Scope scope;
  private final String kind;
  private final int selectors;
  private final boolean openedLater;
  private final IdentityTable<Creation> starting = new IdentityTable<>();

  /**
   * Describes the clients.
   *
   * @param kind a singular noun, as an alert shows it
   * @param selectors how many each opens
   * @param openedLater whether the client's own threads open them, once it is started
   */
  public NewClients(Scope scope, String kind, int selectors, boolean openedLater) {
    this.scope = scope;
    this.kind = kind;
    this.selectors = selectors;
    this.openedLater = openedLater;
  }

  /**
   * Call on entering the method that creates one, and give the result to {@link #end}. May wait,
   * for a bounded time, while clients crowd out the calls.
   */
  public Creation begin() {
    Creation creation = new Creation(scope.resources().creations(), scope.resources().budget());
    creation.creations.allowFor(selectors);
    // A holder's wait could hold up the very calls that it waits for.
    creation.creations.begin(
        creation.budget, scope.isEnforcing() && !scope.holdsAPermit() && !EventLoops.isCurrent());
    return creation;
  }

  /** With no client, the creation failed. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void end(@Nullable Creation creation, @Nullable Object client) {
    boolean endsLater = false;
    try {
      if (creation != null && client != null) {
        scope.created(client, kind);
        if (openedLater) {
          starting.put(client, creation);
          Background.after(STARTING, creation::end);
          endsLater = true;
        }
      }
    } finally {
      if (creation != null && !endsLater) {
        creation.end();
      }
    }
  }

  public void closed(Object client) {
    scope.closed(client);
    Creation creation = starting.remove(client);
    if (creation != null) {
      creation.end();
    }
  }

  /** A client whose descriptors are not yet all open. */
  public static final class Creation {
    private final Creations creations;
    private final Budget budget;
    private final AtomicBoolean ended = new AtomicBoolean();

    private Creation(Creations creations, Budget budget) {
      this.creations = creations;
      this.budget = budget;
    }

    private void end() {
      if (ended.compareAndSet(false, true)) {
        creations.end(budget);
      }
    }
  }
}
