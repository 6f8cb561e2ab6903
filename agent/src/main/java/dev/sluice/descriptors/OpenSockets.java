package dev.sluice.descriptors;

/**
 * The sockets that one client has open to one origin. Calls that draw on the same ones must give
 * equal objects.
 *
 * <p>It is asked under the budget's lock, so it must take no lock of the library's. It reads what
 * other threads are changing, and where in doubt answers too low.
 */
@FunctionalInterface
public interface OpenSockets {
  OpenSockets NONE = () -> 0;

  /** How many more calls could start now without opening a socket. */
  int spare();

  /** The most calls that one socket carries: more than one where they are HTTP/2 streams. */
  default int callsPerSocket() {
    return 1;
  }
}
