package dev.sluice.alert;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a call was made. It is a throwable, never thrown, because that is the JVM's cheapest way to
 * keep a stack: the frames are only resolved if someone reads them.
 */
public final class CallSite extends Throwable {
  private static final long serialVersionUID = 1;

  /** Enough to tell apart the callers of one shared helper. */
  private static final int IDENTIFYING_FRAMES = 3;

  private transient volatile @Nullable List<StackTraceElement> stack;
  private transient volatile @Nullable List<StackTraceElement> identity;

  public CallSite() {
    super(null, null, false, true);
  }

  private CallSite(List<StackTraceElement> frames) {
    super(null, null, false, false);
    stack = frames;
  }

  /** The same frames as names only. A throwable keeps the class of every frame loaded. */
  public CallSite detached() {
    return new CallSite(stack());
  }

  /** Every frame, from the library method that Sluice guards outwards. */
  public List<StackTraceElement> stack() {
    List<StackTraceElement> known = stack;
    if (known == null) {
      known = Frames.belowAgent(getStackTrace());
      stack = known;
    }
    return known;
  }

  /** The innermost frames of the application, or of the stack if it has none. Equal for repeats. */
  public List<StackTraceElement> identity() {
    List<StackTraceElement> known = identity;
    if (known == null) {
      known = Frames.ofApplication(stack(), IDENTIFYING_FRAMES);
      known = known.isEmpty() ? stack().stream().limit(IDENTIFYING_FRAMES).toList() : known;
      identity = known;
    }
    return known;
  }

  /** The application's own frame, as text. */
  public static String describe(@Nullable CallSite site) {
    return site == null || site.identity().isEmpty()
        ? "a call site that was not recorded"
        : Frames.describe(site.identity().get(0));
  }
}
