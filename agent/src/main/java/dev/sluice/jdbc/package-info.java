/** Adapters for database drivers, and what they share with the pools. */
@NullMarked
package dev.sluice.jdbc;

import org.jspecify.annotations.NullMarked;
