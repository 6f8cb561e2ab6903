/** The adapter for HikariCP 4 to 7. */
@NullMarked
package dev.sluice.adapter.hikari;

import org.jspecify.annotations.NullMarked;
