/** Runs each measurement beside its peers, and reports the ratios. */
@NullMarked
package dev.sluice.bench;

import org.jspecify.annotations.NullMarked;
