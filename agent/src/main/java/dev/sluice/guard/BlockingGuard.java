package dev.sluice.guard;

import dev.sluice.settings.Kind;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Guards the calls of a client whose caller's thread waits for them. */
public final class BlockingGuard {
  private final Scope scope;
  private final @Nullable Predicate<StackWalker.StackFrame> runsACall;

  public BlockingGuard(Scope scope) {
    this.scope = scope;
    runsACall = null;
  }

  /**
   * For a client whose interceptors or authenticators can make calls of their own.
   *
   * @param runsACall true of exactly one frame for each call that the client is running
   */
  public BlockingGuard(Scope scope, Predicate<StackWalker.StackFrame> runsACall) {
    this.scope = scope;
    this.runsACall = runsACall;
  }

  /** Starts a call on the current thread. It must be ended, whether or not it is ever admitted. */
  public BlockingCall begin(String origin) {
    return new BlockingCall(scope.begin(Kind.HTTP, origin), runsACall);
  }
}
