package dev.sluice.gate;

import java.util.function.Consumer;

/** A waiter that counts its wake-ups, and can tell a test of each. */
final class TestWaiter extends Waiter {
  private final Consumer<TestWaiter> listener;
  int wakes;

  TestWaiter(
      long arrived, Patience patience, long deadline, int depth, Consumer<TestWaiter> listener) {
    super(arrived, patience, deadline, depth);
    this.listener = listener;
  }

  @Override
  protected void wake() {
    wakes++;
    listener.accept(this);
  }
}
