package dev.sluice.guard.connect;

/** A driver with the default traits, whose every close is seen. */
final class AnyDriver implements DriverTraits {
  @Override
  public String scheme() {
    return null;
  }

  @Override
  public Object connectionIn(Object result) {
    return result;
  }
}
