package dev.sluice.descriptors;

/** A process with a limit of 256 and whatever count a test sets. */
public final class TestDescriptors implements DescriptorSource {
  public volatile int open = 24;

  @Override
  public int limit() {
    return 256;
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
