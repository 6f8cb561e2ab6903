package dev.sluice.support;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value made once, on first use, so that an application pays only for what it does. */
public final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> make;
  private volatile @Nullable T value;

  public Lazy(Supplier<T> make) {
    this.make = make;
  }

  @Override
  public T get() {
    T known = value;
    return known != null ? known : makeOnce();
  }

  public @Nullable T ifMade() {
    return value;
  }

  private synchronized T makeOnce() {
    T known = value;
    if (known == null) {
      known = make.get();
      value = known;
    }
    return known;
  }
}
