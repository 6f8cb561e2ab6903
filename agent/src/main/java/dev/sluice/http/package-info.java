/** Adapters for HTTP clients, a package each, and what they share. */
@NullMarked
package dev.sluice.http;

import org.jspecify.annotations.NullMarked;
