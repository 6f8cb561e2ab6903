package dev.sluice.descriptors;

/** The sockets that one client has open to one origin. Asked only while descriptors are short. */
@FunctionalInterface
public interface OpenSockets {
  OpenSockets NONE = () -> 0;

  /** How many more calls could start now without opening a socket. Must not block. */
  int spare();
}
