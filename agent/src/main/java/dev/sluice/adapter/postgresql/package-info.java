/** Guards unpooled connections to PostgreSQL. */
@NullMarked
package dev.sluice.adapter.postgresql;

import org.jspecify.annotations.NullMarked;
