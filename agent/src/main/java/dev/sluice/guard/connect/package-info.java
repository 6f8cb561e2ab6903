/** The guard for connections that no pool lends, and the naming of databases and pools. */
@NullMarked
package dev.sluice.guard.connect;

import org.jspecify.annotations.NullMarked;
