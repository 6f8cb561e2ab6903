/** The adapter for c3p0. */
@NullMarked
package dev.sluice.adapter.c3p0;

import org.jspecify.annotations.NullMarked;
