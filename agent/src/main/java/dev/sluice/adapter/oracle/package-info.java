/** Guards unpooled connections to Oracle. */
@NullMarked
package dev.sluice.adapter.oracle;

import org.jspecify.annotations.NullMarked;
