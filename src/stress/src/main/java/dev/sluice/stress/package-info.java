/** Races for jcstress and targets for Jazzer. {@code src/stress/run} runs them. */
@NullMarked
package dev.sluice.stress;

import org.jspecify.annotations.NullMarked;
