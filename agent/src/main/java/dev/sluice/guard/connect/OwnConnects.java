package dev.sluice.guard.connect;

import dev.sluice.call.Caller;
import org.jspecify.annotations.Nullable;

/** Marks the connects that a pool or driver makes for itself, which take no permit. */
public final class OwnConnects {
  private OwnConnects() {}

  /** The result must be given to {@link #end}, on the same thread. */
  public static Object begin() {
    Caller caller = Caller.current();
    caller.beginConnect();
    return caller;
  }

  /** Does nothing with null, which is what failed entry advice leaves. */
  public static void end(@Nullable Object token) {
    if (token instanceof Caller caller) {
      caller.endConnect();
    }
  }
}
