/** Slows the loop that spawns tasks while they pile up. */
@NullMarked
package dev.sluice.adapter.spawn;

import org.jspecify.annotations.NullMarked;
