/** Guards unpooled connections through the drivers that have no adapter of their own. */
@NullMarked
package dev.sluice.adapter.otherdrivers;

import org.jspecify.annotations.NullMarked;
