package dev.sluice.monitor;

/** Counts the collections that are asked for. */
final class TestGarbage implements Garbage {
  Means means = Means.FULL;
  Runnable during = () -> {};
  int collections;
  int cycles;

  @Override
  public Means means() {
    return means;
  }

  @Override
  public void collect() {
    collections++;
    during.run();
  }

  @Override
  public void collectConcurrently(long expectedNanos) {
    cycles++;
  }
}
