package dev.sluice.jdbc;

import dev.sluice.library.Hook;
import dev.sluice.resource.Caller;

/** Marks the connects that a pool or driver makes for itself, which take no permit. */
public final class OwnConnect {
  public static final Hook.Around HOOK =
      (self, arguments) -> {
        Caller caller = Caller.current();
        caller.beginConnect();
        return Hook.Exit.always(caller::endConnect);
      };

  private OwnConnect() {}
}
