/**
 * What the adapters for Apache HttpClient 4 and 5 share. It names no type of either.
 *
 * <p>Every client, classic or asynchronous, leases a connection from a manager for each hop, and
 * releases it at the end of the body. A call lasts as long as such a lease, so a cache hit takes no
 * permit, and each redirect or retry counts at its own origin.
 */
@NullMarked
package dev.sluice.adapter.apache;

import org.jspecify.annotations.NullMarked;
