/** The adapter for Jetty's HTTP client. */
@NullMarked
package dev.sluice.http.jetty;

import org.jspecify.annotations.NullMarked;
