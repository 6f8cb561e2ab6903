/** How many permits a gate should have. */
@NullMarked
package dev.sluice.limit;

import org.jspecify.annotations.NullMarked;
