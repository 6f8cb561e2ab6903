/** Guards unpooled connections to H2. */
@NullMarked
package dev.sluice.adapter.h2;

import org.jspecify.annotations.NullMarked;
