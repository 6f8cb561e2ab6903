package dev.sluice.resource;

/** Reduces the current stack to a number, so that calls made the same way can be told apart. */
final class CallPath {
  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  private static final int MOST_FRAMES = 128;

  private CallPath() {}

  static long current() {
    return WALKER.walk(
        frames -> {
          long hash = 1;
          var iterator = frames.iterator();
          for (int i = 0; i < MOST_FRAMES && iterator.hasNext(); i++) {
            // Short methods of one class often call out at the same offset, so the name counts too.
            StackWalker.StackFrame frame = iterator.next();
            hash = 31 * (31 * hash + frame.getDeclaringClass().hashCode());
            hash = 31 * (hash + frame.getMethodName().hashCode()) + frame.getByteCodeIndex();
          }
          return hash;
        });
  }
}
