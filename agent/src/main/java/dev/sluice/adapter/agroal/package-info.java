/** The adapter for Agroal. */
@NullMarked
package dev.sluice.adapter.agroal;

import org.jspecify.annotations.NullMarked;
