/** Resources and the tickets of their calls: what adapters use, and what the watch looks at. */
@NullMarked
package dev.sluice.resource;

import org.jspecify.annotations.NullMarked;
