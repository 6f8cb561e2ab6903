/** The adapter for Jetty's HTTP client. */
@NullMarked
package dev.sluice.adapter.jetty;

import org.jspecify.annotations.NullMarked;
