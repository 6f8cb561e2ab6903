/** Adapters for connection pools, and what they share. */
@NullMarked
package dev.sluice.jdbc.pool;

import org.jspecify.annotations.NullMarked;
