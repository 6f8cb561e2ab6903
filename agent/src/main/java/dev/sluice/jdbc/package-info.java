/** Adapters for connection pools and database drivers. */
@NullMarked
package dev.sluice.jdbc;

import org.jspecify.annotations.NullMarked;
