/** The guard for JDBC pools: a line in front of each pool, and a claim on each slot that is out. */
@NullMarked
package dev.sluice.guard.pool;

import org.jspecify.annotations.NullMarked;
