package dev.sluice.descriptors;

import java.util.Map;

/** The facts that the budget rests on. */
public interface DescriptorSource {
  int UNKNOWN = -1;

  /** The most descriptors that the process may have open, read afresh where that can be done. */
  int limit();

  /** The most connections that can be open to one address. */
  int ephemeralPorts();

  /** Descriptors open now, or {@link #UNKNOWN}. May take time in proportion to their number. */
  int count();

  /** How many of each kind are open, such as "socket" and "file". Empty where that is not known. */
  default Map<String, Integer> kinds() {
    return Map.of();
  }
}
