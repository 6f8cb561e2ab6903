/** The semaphore and its waiting rule. It knows no library, does no I/O and reads no clock. */
@NullMarked
package dev.sluice.gate;

import org.jspecify.annotations.NullMarked;
