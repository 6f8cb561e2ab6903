/** Guards unpooled connections to SQLite. */
@NullMarked
package dev.sluice.adapter.sqlite;

import org.jspecify.annotations.NullMarked;
