/** The adapter for Reactor Netty's HTTP client, which Spring's WebClient uses. */
@NullMarked
package dev.sluice.http.reactor;

import org.jspecify.annotations.NullMarked;
