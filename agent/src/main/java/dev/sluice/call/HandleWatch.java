package dev.sluice.call;

import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Watches the one object through which the application can use or close an open call. */
public final class HandleWatch extends PhantomReference<Object> {
  private static final int FIRST_PRUNING = 16;

  private final Call call;
  private final Recovery recovery;
  private final String libraryPackage;

  // Guarded by this.
  private @Nullable List<PhantomReference<Object>> parts;
  private int pruneAt = FIRST_PRUNING;

  HandleWatch(Object handle, Call call, Recovery recovery, String libraryPackage) {
    super(handle, call.resource().owner().dropped());
    this.call = call;
    this.recovery = recovery;
    this.libraryPackage = libraryPackage;
  }

  public Call call() {
    return call;
  }

  public Recovery recovery() {
    return recovery;
  }

  /** A thread with a frame in this package is using a handle of this kind. */
  public String libraryPackage() {
    return libraryPackage;
  }

  /** False once the call has ended, escaped or been proven leaked. */
  public boolean isInForce() {
    return call.handleWatch() == this;
  }

  public synchronized boolean hasLiveParts() {
    return parts != null && parts.stream().anyMatch(part -> !part.refersTo(null));
  }

  synchronized void tether(Object part) {
    if (parts == null) {
      parts = new ArrayList<>(2);
    } else if (parts.get(parts.size() - 1).refersTo(part)) {
      return;
    } else if (parts.size() >= pruneAt) {
      // A row mapper may ask for a part on every row, and any one of them may be the one it keeps.
      parts.removeIf(known -> known.refersTo(null));
      pruneAt = Math.max(FIRST_PRUNING, 2 * parts.size());
    }
    parts.add(new PhantomReference<>(part, null));
  }
}
