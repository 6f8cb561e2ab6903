/** One limit across many processes, leased in shares from Redis or Valkey. */
@NullMarked
package dev.sluice.fleet;

import org.jspecify.annotations.NullMarked;
