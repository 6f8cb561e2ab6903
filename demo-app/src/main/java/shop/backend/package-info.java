/** What the shop calls: a database and an HTTP server, each counting its own load. */
@NullMarked
package shop.backend;

import org.jspecify.annotations.NullMarked;
