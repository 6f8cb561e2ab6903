/** The adapter for Druid. */
@NullMarked
package dev.sluice.adapter.druid;

import org.jspecify.annotations.NullMarked;
