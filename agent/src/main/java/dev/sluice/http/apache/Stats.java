package dev.sluice.http.apache;

import dev.sluice.library.Member;

/** A pool's {@code PoolStats}, which is alike in every version. */
final class Stats {
  private static final Member.Method LEASED = Member.method("getLeased", 0);
  private static final Member.Method PENDING = Member.method("getPending", 0);
  private static final Member.Method AVAILABLE = Member.method("getAvailable", 0);
  private static final Member.Method MAX = Member.method("getMax", 0);

  private Stats() {}

  static int leased(Object stats) {
    return (Integer) LEASED.get(stats);
  }

  static int available(Object stats) {
    return (Integer) AVAILABLE.get(stats);
  }

  /** A copy with more calls pending. */
  static Object plus(Object stats, int pending) throws ReflectiveOperationException {
    return stats
        .getClass()
        .getConstructor(int.class, int.class, int.class, int.class)
        .newInstance(
            leased(stats),
            (Integer) PENDING.get(stats) + pending,
            available(stats),
            MAX.get(stats));
  }
}
