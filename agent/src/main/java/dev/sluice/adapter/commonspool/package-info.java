/** The adapter for Commons Pool 2, in which DBCP keeps its connections. */
@NullMarked
package dev.sluice.adapter.commonspool;

import org.jspecify.annotations.NullMarked;
