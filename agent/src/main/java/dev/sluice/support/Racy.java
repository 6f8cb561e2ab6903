package dev.sluice.support;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Reads a library's collections without the lock that guards them. */
public final class Racy {
  private static final int TRIES = 3;

  private Racy() {}

  /** May lack members, or have former ones, if the collection is being changed. */
  public static List<Object> copy(Collection<?> changing) {
    List<Object> copy = new ArrayList<>();
    for (int i = 0; i < TRIES; i++) {
      try {
        for (Object member : changing.toArray()) {
          if (member != null) {
            copy.add(member);
          }
        }
        break;
      } catch (RuntimeException changedMeanwhile) {
        // It is tried again, and in the end taken to be empty.
      }
    }
    return copy;
  }
}
