/**
 * The adapters for Apache HttpClient 4 and 5, classic and asynchronous.
 *
 * <p>All four lease a connection from a manager for each hop, and release it at the end of the
 * body. A ticket lasts as long as such a lease, so a cache hit takes none, and each redirect or
 * retry counts at its own origin.
 */
@NullMarked
package dev.sluice.http.apache;

import org.jspecify.annotations.NullMarked;
