/** The adapter for Reactor Netty's HTTP client, which Spring's WebClient uses. */
@NullMarked
package dev.sluice.adapter.reactor;

import org.jspecify.annotations.NullMarked;
