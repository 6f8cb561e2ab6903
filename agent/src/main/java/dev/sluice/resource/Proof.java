package dev.sluice.resource;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Watches the one object through which the application can use or close an open ticket. */
public final class Proof extends PhantomReference<Object> {
  /** A row mapper may ask for a part on every row, so past this many only the latest is kept. */
  private static final int MOST_PARTS = 16;

  private final Ticket ticket;
  private final Recovery recovery;
  private final String libraryPackage;

  /** Guarded by this. */
  private @Nullable List<PhantomReference<Object>> parts;

  Proof(
      Object handle,
      ReferenceQueue<Object> dropped,
      Ticket ticket,
      Recovery recovery,
      String libraryPackage) {
    super(handle, dropped);
    this.ticket = ticket;
    this.recovery = recovery;
    this.libraryPackage = libraryPackage;
  }

  public Ticket ticket() {
    return ticket;
  }

  public Recovery recovery() {
    return recovery;
  }

  /** A thread with a frame in this package is using a handle of this kind. */
  public String libraryPackage() {
    return libraryPackage;
  }

  public synchronized boolean hasLiveParts() {
    return parts != null && parts.stream().anyMatch(part -> !part.refersTo(null));
  }

  synchronized void tether(Object part) {
    if (parts == null) {
      parts = new ArrayList<>(2);
    } else if (parts.get(parts.size() - 1).refersTo(part)) {
      return;
    } else if (parts.size() == MOST_PARTS) {
      parts.remove(MOST_PARTS - 1);
    }
    parts.add(new PhantomReference<>(part, null));
  }
}
