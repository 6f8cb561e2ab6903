/** Leaks, long holds, deadlocks and descriptor shortages, looked for on the agent's own thread. */
@NullMarked
package dev.sluice.monitor;

import org.jspecify.annotations.NullMarked;
