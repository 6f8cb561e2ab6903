package dev.sluice.descriptors;

/** The facts that the budget rests on. */
public interface DescriptorSource {
  int UNKNOWN = -1;

  /** The most descriptors that the process may have open. */
  int limit();

  /** The most connections that can be open to one address. */
  int ephemeralPorts();

  /** Descriptors open now, or {@link #UNKNOWN}. May take time in proportion to their number. */
  int count();
}
