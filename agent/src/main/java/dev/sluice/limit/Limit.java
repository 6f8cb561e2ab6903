package dev.sluice.limit;

import dev.sluice.settings.Policy;
import java.util.function.IntSupplier;

/** Gives a gate its size. It is asked again and again, since pools and fleets change theirs. */
@FunctionalInterface
public interface Limit {
  /** The size at this moment, or {@link Policy#UNLIMITED}. Must be cheap, and must not block. */
  int permits();

  static Limit fixed(int permits) {
    return () -> permits;
  }

  static Limit least(Limit one, Limit other) {
    return () -> Math.min(one.permits(), other.permits());
  }

  /**
   * The limit of a pool under the setting {@code limit}. It never passes the pool's size, since a
   * further permit would only move the wait into the pool.
   */
  static Limit ofPool(int setting, IntSupplier poolSize) {
    Limit size = () -> Math.max(1, poolSize.getAsInt());
    return switch (setting) {
      case Policy.UNLIMITED -> fixed(setting);
      case Policy.AUTO -> size;
      default -> least(fixed(setting), size);
    };
  }

  /** The limit of an origin or an unpooled database, where a number replaces {@code automatic}. */
  static Limit ofSockets(int setting, Limit automatic) {
    return setting == Policy.AUTO ? automatic : fixed(setting);
  }
}
