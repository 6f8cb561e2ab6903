package dev.sluice.guard;

import dev.sluice.descriptors.OpenSockets;

/** What one client has open to one origin; see {@link OpenSockets} for the contract. */
@FunctionalInterface
public interface Sockets extends OpenSockets {}
