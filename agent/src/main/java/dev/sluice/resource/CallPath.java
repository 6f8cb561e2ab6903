package dev.sluice.resource;

import dev.sluice.alert.CallSite;

/** Reduces the current stack to a number, so that calls made the same way can be told apart. */
final class CallPath {
  private CallPath() {}

  /**
   * A throwable's stack is read by native code. A {@link StackWalker} is mostly Java, which is
   * still being interpreted when the first burst comes, and so drags out the burst's arrival.
   */
  static long current() {
    long hash = 1;
    for (StackTraceElement frame : new CallSite().getStackTrace()) {
      hash = 31 * (31 * hash + frame.getClassName().hashCode()) + frame.getMethodName().hashCode();
      hash = 31 * hash + frame.getLineNumber();
    }
    return hash;
  }
}
