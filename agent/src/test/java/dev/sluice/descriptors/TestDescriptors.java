package dev.sluice.descriptors;

/** A process with whatever limit and count a test sets. */
public class TestDescriptors implements DescriptorSource {
  public volatile int limit = 256;
  public volatile int open = 24;

  synchronized void add(int descriptors) {
    open += descriptors;
  }

  @Override
  public int limit() {
    return limit;
  }

  @Override
  public int ephemeralPorts() {
    return 28_000;
  }

  @Override
  public int count() {
    return open;
  }
}
