package dev.sluice.guard;

/**
 * Marks a result of entry advice that skips the method's body, given {@code skipOn = Skip.class}.
 * Woven code knows it as a {@link Runnable}, a type that every class loader sees.
 */
public interface Skip extends Runnable {
  /** For advice that has nothing more to tell its exit. */
  Skip BODY = new Skip() {};

  @Override
  default void run() {}
}
